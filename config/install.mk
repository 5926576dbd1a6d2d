# make install      the program, its helper, manual, examples, settings and systemd unit (PREFIX=/usr/local, DESTDIR=)
# make uninstall    the reverse; settings that were changed stay
# make deb          a Debian package in build/

PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
MAINTAINER ?= blendd <blendd@localhost>

# Fonts, and the certificates that https sources are checked against.
DATA_PACKAGES := $(FONT_PACKAGES) fontconfig ca-certificates

INSTALLED = $(DESTDIR)$(PREFIX)
INSTALLED_CONFIG = $(DESTDIR)$(SYSCONFDIR)/blendd/blendd.conf
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|g; s|@SYSCONFDIR@|$(SYSCONFDIR)|g; s|@VERSION@|$(VERSION)|g'
PACKAGE_ROOT = $(BUILD)/deb/debian/blendd

.PHONY: packages install install-files uninstall deb

packages:
	@config/install-packages $(BUILD_PACKAGES) $(DATA_PACKAGES)

# In `make all install`, two builds must not run side by side.
install deb: | $(filter all,$(MAKECMDGOALS))

install: packages
	@$(MAKE) install-files

install-files: $(BUILD)/blendd $(BUILD)/blendd.1.in
	@echo "install into $(INSTALLED)"
	@install -D $< "$(INSTALLED)/bin/blendd"
	@install -D -t "$(INSTALLED)/libexec/blendd" $(HELPERS)
	@$(FILL_IN) $(BUILD)/blendd.1.in | install -D -m 644 /dev/stdin "$(INSTALLED)/share/man/man1/blendd.1"
	@$(FILL_IN) config/blendd.service.in | \
		install -D -m 644 /dev/stdin "$(INSTALLED)/lib/systemd/system/blendd.service"
	@for file in $(patsubst config/%,%,$(shell find config/assets config/templates -type f)); do \
		install -D -m 644 config/$$file "$(INSTALLED)/share/blendd/examples/$$file" || exit; done
	@install -D -m 644 -t "$(INSTALLED)/share/doc/blendd" docs/*.md
	@test -e "$(INSTALLED_CONFIG)" || install -D -m 644 config/blendd.conf "$(INSTALLED_CONFIG)"

uninstall:
	@rm -f "$(INSTALLED)/bin/blendd" "$(INSTALLED)/share/man/man1/blendd.1" \
		"$(INSTALLED)/lib/systemd/system/blendd.service"
	@rm -rf "$(INSTALLED)/libexec/blendd" "$(INSTALLED)/share/blendd/examples" "$(INSTALLED)/share/doc/blendd"
	@if cmp -s config/blendd.conf "$(INSTALLED_CONFIG)"; then rm "$(INSTALLED_CONFIG)"; fi
	@for folder in "$(INSTALLED)/share/blendd" "$(DESTDIR)$(SYSCONFDIR)/blendd"; do \
		test ! -d "$$folder" || rmdir --ignore-fail-on-non-empty "$$folder"; done

$(BUILD)/blendd.1.in: config/blendd.1.in config/help-to-man.sed $(BUILD)/blendd
	@$(BUILD)/blendd --help | sed -E -n -f config/help-to-man.sed >$@.usage
	@sed -e '/^@USAGE@$$/{r $@.usage' -e 'd}' $< >$@

deb: packages
	@config/install-packages dpkg-dev
	@rm -rf $(BUILD)/deb
	@$(MAKE) install-files DESTDIR=$(PACKAGE_ROOT) PREFIX=/usr SYSCONFDIR=/etc
	@config/debian/pack $(BUILD)/deb $(VERSION) '$(MAINTAINER)' $(DATA_PACKAGES)
