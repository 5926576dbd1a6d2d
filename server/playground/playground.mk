# The compiler does not list an embedded file among the dependencies.
$(BUILD)/server/playground/files.o: $(wildcard server/playground/page/*)
