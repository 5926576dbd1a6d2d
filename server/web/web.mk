# The compiler does not list an embedded file among the dependencies.
$(BUILD)/server/web/files.o: $(wildcard server/web/page/*)
