#!/bin/sh
# Watermarks a photograph, and prints a signed link to a card. Needs curl and openssl.
#     API_KEY=... SIGNING_KEY=... client.sh http://127.0.0.1:8080 photo.jpg marked.png
set -eu
server=$1 photo=$2 output=$3

curl --fail-with-body -sS "$server/v1/composite" -H "Authorization: Bearer ${API_KEY:-}" -o "$output" \
    -F "photo=@$photo" --form-string 'scene={"layers": [
        {"image": {"ref": "photo"}},
        {"image": {"asset": "logo.png"}, "width": "25%", "anchor": "bottom-right", "opacity": 0.7}]}' ||
    { cat "$output" >&2; rm -f "$output"; exit 1; }

# Always the same link, so that caches keep its picture and an og:image lasts. For one that ends in one to two
# days, and changes only daily, add &expires=$((($(date +%s) / 86400 + 2) * 86400)).
target="/v1/templates/card?title=It%27s%20signed"
signature=$(printf %s "$target" | openssl dgst -sha256 -hmac "$SIGNING_KEY" -r | cut -d' ' -f1)
echo "$server$target&sig=$signature"
