# Everything in page/ is built into the program, and so are the examples that the playground offers: the cookbook's
# scenes, the templates that ship, and the pictures that those name from the project's root or from config/assets.
PAGE_FILES := $(sort $(wildcard server/web/page/*.html server/web/page/*/*))
# The page sends the pictures as uploads, which an atlas cannot be, so a scene that has one is left out.
EXAMPLE_SCENES := $(shell grep -L '"atlas"' $(sort $(wildcard docs/scenes/cookbook/*.json config/templates/*.json)) </dev/null)
EXAMPLE_NAMES := $(shell grep -Eoh '[[:alnum:]_/.-]+\.(png|jpg|gif|webp|svg)' $(EXAMPLE_SCENES) </dev/null)
EXAMPLE_FILES := $(EXAMPLE_SCENES) $(sort $(wildcard $(EXAMPLE_NAMES) $(addprefix config/assets/,$(EXAMPLE_NAMES))))

# A row of files.c: a symbol, the extension, the name in the URL, and the path.
web_row = X($(subst /,_,$(subst .,_,$(subst -,_,$1))),$(subst .,,$(suffix $1)),"$1","$2")
WEB_ROWS := $(foreach file,$(PAGE_FILES),$(call web_row,$(file:server/web/page/%=%),$(file))) \
	$(foreach file,$(EXAMPLE_FILES),$(call web_row,project/$(file),$(file)))

$(BUILD)/server/web/files.o $(BUILD)/server/web/files.tidy: LANGUAGE += -D'WEB_FILES(X)=$(WEB_ROWS)'

# The compiler does not list an embedded file among the dependencies. A folder's time shows that one has gone.
$(BUILD)/server/web/files.o: $(PAGE_FILES) $(EXAMPLE_FILES) $(sort $(dir $(PAGE_FILES) $(EXAMPLE_SCENES)))
