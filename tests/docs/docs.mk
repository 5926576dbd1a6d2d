# make pictures        render every scene in docs/scenes to the same name in docs/images, and the cookbook's cards

DOCS_PARTS := $(wildcard docs/scenes/parts/*.json)
DOCS_FIGURES := $(filter-out $(DOCS_PARTS),$(wildcard docs/scenes/*/*.json))

SCRIPT_TESTS += test-thumbnails

.PHONY: pictures test-thumbnails

test-thumbnails: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 -B tests/docs/test_thumbnails.py

# The parts come first, because the figures are made of them.
pictures: $(BUILD)/blendd
	@set -e; for scene in $(DOCS_PARTS:docs/scenes/%.json=%) $(DOCS_FIGURES:docs/scenes/%.json=%); do \
		extension=$$(sed -nE 's/.*"format": "(\w+)".*/\1/p' docs/scenes/$$scene.json | sed s/jpeg/jpg/ | grep . || echo png); \
		mkdir -p docs/images/$${scene%/*}; \
		$< render docs/scenes/$$scene.json --assets . -o docs/images/$$scene.$$extension; \
	done
	@set -e; for card in $(basename $(notdir $(wildcard docs/images/cards/*.jpg))); do \
		$< render config/templates/$$card.json --assets config/assets -o docs/images/cards/$$card.jpg; \
	done
