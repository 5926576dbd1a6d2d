# The sanitizers cannot see how the text libraries hold memory and lock it. Tests pass these to the daemon.
export LSAN_OPTIONS := suppressions=$(CURDIR)/tests/paint/leaks.supp:print_suppressions=0:$(LSAN_OPTIONS)
export TSAN_OPTIONS := suppressions=$(CURDIR)/tests/paint/races.supp:$(TSAN_OPTIONS)
export G_SLICE := $(if $(SANITIZE),always-malloc)
