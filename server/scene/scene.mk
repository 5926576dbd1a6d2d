# The compiler does not list an embedded file among the dependencies.
$(BUILD)/server/scene/openapi.o: server/scene/openapi.json
