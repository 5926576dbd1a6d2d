# Turns `blendd --help` into sections of the manual page, so that there is one list of settings.
s/\\/\\e/g
s/-/\\-/g
s/^Usage:.*/.SH COMMANDS/p
s/^  \\-\\-config/.SH OPTIONS\n&/
s/^Settings\. /.SH SETTINGS\n/p
/^Sizes /p
s/(^|\n)  ([^ ]+( [^ ]+)*) *(.*)/\1.TP\n\\fB\2\\fR\n\\\&\4/p
