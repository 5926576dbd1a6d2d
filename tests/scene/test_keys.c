/* What each key of a scene becomes, and what is said of a wrong one. */
#include "tests/scene/scenes.h"

START_TEST(an_image_layers_keys_reach_their_fields)
{
    const struct layer *layer =
        parse_layer("'image': 'QUJD', 'name': 'n', 'x': -3.5, 'y': '25%', 'anchor': 'bottom-right', 'width': "
                    "'10px', 'height': '50 %',"
                    "'fit': 'inside', 'position': 'left', 'filter': 'box', 'crop': {'x': 1, 'y': 2, 'width': "
                    "3, 'height': 4},"
                    "'flip': 'vertical', 'rotate': '30deg', 'tile': {'gap': 7}, 'radius': '50%', 'blur': 2, "
                    "'alpha': 'premultiplied',"
                    "'mask': {'image': 'REVG', 'channel': 'luminance', 'invert': true}, 'shadow': {'x': 5, "
                    "'y': -6, 'blur': 8},"
                    "'blend': 'screen', 'opacity': 0.5, 'tint': 'red', 'intensity': 3, 'occlusion': 0.25");
    ck_assert(layer->kind == LAYER_IMAGE && layer->visible && layer->premultiplied);
    ck_assert_str_eq(layer->pointer, "/layers/0");
    ck_assert(layer->x.unit == UNIT_PIXELS && layer->x.value == -3.5 && layer->y.unit == UNIT_PERCENT &&
              layer->y.value == 25);
    ck_assert(layer->anchor == ANCHOR_BOTTOM_RIGHT && layer->sizing.width.value == 10 &&
              layer->sizing.height.unit == UNIT_PERCENT);
    ck_assert(layer->sizing.fit == FIT_INSIDE && layer->sizing.position == ANCHOR_LEFT &&
              layer->sizing.filter == FILTER_BOX);
    ck_assert(layer->crop.x.value == 1 && layer->crop.y.value == 2 && layer->crop.width.value == 3 &&
              layer->crop.height.value == 4);
    ck_assert(layer->flip == FLIP_VERTICAL && layer->rotate == 30 && layer->tile.present &&
              layer->tile.gap.value == 7);
    ck_assert(layer->radius[0].value == 50 && layer->blur == 2 && layer->mask.channel == MASK_LUMINANCE &&
              layer->mask.invert);
    expect_bytes(layer->mask.image, "DEF");
    ck_assert(layer->shadow.present && layer->shadow.x == 5 && layer->shadow.y == -6 &&
              layer->shadow.blur == 8);
    expect_colour(layer->shadow.colour, 0, 0, 0, 1);
    ck_assert(layer->blend.mode == BLEND_SCREEN && layer->opacity == 0.5 && layer->intensity == 3 &&
              layer->occlusion == 0.25);
    expect_colour(layer->tint, 1, 0, 0, 1);
}
END_TEST

START_TEST(text_and_group_keys_reach_their_fields)
{
    const struct layer *group = parse_layer("'isolate': false, 'blend': 'normal', 'opacity': 0.5, 'layers': "
                                            "[{'text': 'Hi', 'font': 'F', 'size': 40, 'min_size': 9,"
                                            "'weight': 'semibold', 'italic': true, 'colour': 'blue', "
                                            "'align': 'right', 'valign': 'center', 'line_height': 1.5,"
                                            "'max_lines': 2, 'stroke': {'width': 3, 'color': 'lime'}, "
                                            "'corners': [[0, 1], [2, 3], [4, 5], [6, '7%']]}]");
    ck_assert(group->kind == LAYER_GROUP && !group->isolate && group->group.count == 1);
    const struct layer *layer = group->group.layers;
    const struct text *text = &layer->text;
    ck_assert_str_eq(layer->pointer, "/layers/0/layers/0");
    ck_assert(layer->kind == LAYER_TEXT && strcmp(text->string, "Hi") == 0 &&
              strcmp(text->style.font, "F") == 0);
    ck_assert(text->style.size == 40 && text->min_size == 9 && text->style.weight == 600 &&
              text->style.italic && text->max_lines == 2);
    ck_assert(text->align == ALIGN_RIGHT && text->valign == VALIGN_MIDDLE && text->line_height == 1.5 &&
              text->stroke_width == 3);
    expect_colour(text->style.fill.colour, 0, 0, 1, 1);
    expect_colour(text->stroke_colour, 0, 1, 0, 1);
    ck_assert(layer->corners.present && layer->corners.points[1][0].value == 2 &&
              layer->corners.points[3][1].unit == UNIT_PERCENT);
}
END_TEST

START_TEST(canvas_and_output_keys_reach_their_fields)
{
    EXPECT_PARSED(
        parse("{'layers': [], 'canvas': {'width': '3px', 'height': 4.0, 'background': 'red', 'blending': "
              "'linear', 'range': 'HDR'},"
              "'output': {'format': 'webp', 'quality': 7, 'lossless': true, 'effort': 'small', 'alpha': "
              "'ignore', 'matte': 'blue',"
              "'width': 9, 'fit': 'fill', 'exposure': -2, 'tonemap': 'aces', 'bloom': {'blur': 3}}}"));
    const struct canvas *canvas = &parsed.scene.canvas;
    const struct output *output = &parsed.scene.output;
    ck_assert(canvas->width == 3 && canvas->height == 4 && canvas->linear && canvas->hdr &&
              canvas->background.r == 1);
    ck_assert(output->file.format == FORMAT_WEBP && output->file.quality == 7 && output->file.lossless &&
              output->file.effort == EFFORT_SMALL);
    ck_assert(output->alpha == OUTPUT_IGNORE && output->has_matte && output->matte.b == 1 &&
              !output->automatic_format);
    ck_assert(output->sizing.width.value == 9 && output->sizing.fit == FIT_FILL && output->exposure == -2 &&
              output->tonemap == TONEMAP_ACES);
    ck_assert(output->bloom.present && output->bloom.blur == 3 && output->bloom.threshold == 1 &&
              output->bloom.intensity == 1);
    EXPECT_PARSED(parse("{'layers': [], 'output': {'format': 'auto', 'matte': null, 'bloom': false}}"));
    ck_assert(output->automatic_format && output->file.format == FORMAT_PNG && !output->has_matte &&
              !output->bloom.present);
}
END_TEST

START_TEST(spelling_is_forgiven)
{
    const struct layer *layer = parse_layer(
        "'TEXT': 7, 'Line Height': '2', 'maxLines': 3.0, 'min-size': ' 8 PX ', 'Italic': 'TRUE',"
        "'blend': 'COLOUR_DODGE', 'anchor': 'bottomLeft', 'opacity': '50%', 'image': null, 'crop': null");
    ck_assert(strcmp(layer->text.string, "7") == 0 && layer->text.line_height == 2 &&
              layer->text.max_lines == 3 && layer->text.min_size == 8);
    ck_assert(layer->text.style.italic && layer->blend.mode == BLEND_COLOR_DODGE &&
              layer->anchor == ANCHOR_BOTTOM_LEFT && layer->opacity == 0.5);
}
END_TEST

static const struct {
    const char *json;
    double r, g, b, a;
} colours[] = {
    {"'#f03'", 1, 0, 0.2, 1},
    {"'#F036'", 1, 0, 0.2, 0.4},
    {"' #ff0033 '", 1, 0, 0.2, 1},
    {"'#ff003366'", 1, 0, 0.2, 0.4},
    {"'rgb(255,0,51)'", 1, 0, 0.2, 1},
    {"'RGBA( 255 , 0 , 51 , .4 )'", 1, 0, 0.2, 0.4},
    {"'rgb(100% 0% 20% / 40%)'", 1, 0, 0.2, 0.4},
    {"'hsl(210, 50%, 40%)'", 0.2, 0.4, 0.6, 1},
    {"'hsla(-150deg 50% 40% / 0.5)'", 0.2, 0.4, 0.6, 0.5},
    {"'rgb(300 -20 51 / 2)'", 1, 0, 0.2, 1},
    {"'rgb(110% none 5.1e1 / -1)'", 1, 0, 0.2, 0},
    {"'hsl(0.5turn 150% 50%)'", 0, 1, 1, 1},
    {"'hsl(200grad 100 50)'", 0, 1, 1, 1},
    {"'HSL(3.14159265rad, 100%, 50%)'", 0, 1, 1, 1},
    {"'hwb(210 20% 40%)'", 0.2, 0.4, 0.6, 1},
    {"'hwb(0 60% 90%)'", 0.4, 0.4, 0.4, 1},
    {"'color(srgb 1 0 20% / .4)'", 1, 0, 0.2, 0.4},
    {"'Rebecca Purple'", 0.4, 0.2, 0.6, 1},
    {"'transparent'", 0, 0, 0, 0},
    {"[1, 0, '0.2']", 1, 0, 0.2, 1},
    {"[1, 0, 0.2, 0.4]", 1, 0, 0.2, 0.4},
};

START_TEST(colours_are_read_as_css_reads_them)
{
    EXPECT_PARSED(parse("{'layers': [{'fill': %s}]}", colours[_i].json));
    expect_colour(layer_at(0)->fill.colour, colours[_i].r, colours[_i].g, colours[_i].b, colours[_i].a);
}
END_TEST

/* Each is rebeccapurple. */
static const char *const purples[] = {"lab(32.39 38.42 -47.69)",
                                      "lch(32.39% 61.24 308.86)",
                                      "oklab(0.4403 0.0882 -0.1339)",
                                      "oklch(44.03% 0.1603 303.37deg)",
                                      "color(srgb-linear 0.13287 0.0331 0.31855)",
                                      "color(display-p3 0.3737 0.2103 0.5791)"};

START_TEST(other_colour_spaces_are_converted)
{
    EXPECT_PARSED(parse("{'layers': [{'fill': '%s'}]}", purples[_i]));
    ck_assert_float_eq_tol(layer_at(0)->fill.colour.r, 0.4, 1e-3);
    ck_assert_float_eq_tol(layer_at(0)->fill.colour.g, 0.2, 1e-3);
    ck_assert_float_eq_tol(layer_at(0)->fill.colour.b, 0.6, 1e-3);
}
END_TEST

START_TEST(angles_take_the_units_of_css)
{
    ck_assert_double_eq(parse_layer("'fill': 'red', 'rotate': '0.5turn'")->rotate, 180);
    ck_assert_double_eq(parse_layer("'fill': 'red', 'rotate': '-100 GRAD'")->rotate, -90);
    ck_assert_double_eq(parse_layer("'fill': 'red', 'rotate': '45°'")->rotate, 45);
    ck_assert_double_eq_tol(parse_layer("'fill': 'red', 'rotate': '1rad'")->rotate, 57.29578, 1e-5);
    ck_assert(parse_layer("'fill': {'linear': '.25turn', 'stops': ['red', 'red']}")->fill.degrees == 90);
    ck_assert(parse_layer("'fill': {'linear': 'to left', 'stops': ['red', 'red']}")->fill.degrees == 270);
}
END_TEST

START_TEST(stops_are_placed_as_css_places_them)
{
    const struct fill *fill =
        &parse_layer("'fill': {'linear': 45, 'stops': ['red', 'red', {'at': 0.5, 'color': 'red'}, {'at': "
                     "0.25, 'color': 'blue'}, {'color': 'red'}, [0, 1, 0]]}")
             ->fill;
    static const float want[] = {0, 0.25F, 0.5F, 0.5F, 0.75F, 1};
    ck_assert(fill->kind == FILL_LINEAR && fill->degrees == 45 && fill->stop_count == COUNT_OF(want));
    for (int i = 0; i < COUNT_OF(want); i++)
        ck_assert_float_eq(fill->stops[i].at, want[i]);
    ck_assert_int_eq(parse_layer("'fill': {'radial': true, 'stops': ['red', 'blue']}")->fill.kind,
                     FILL_RADIAL);
    fill = &parse_layer("'fill': {'checker': 8}")->fill;
    ck_assert(fill->kind == FILL_CHECKER && fill->square == 8 && fill->stop_count == 2);
}
END_TEST

START_TEST(every_blend_name_is_read)
{
    for (int mode = 0; mode < BLEND_EQUATION; mode++) {
        for (const char *const *name = blend_modes[mode].names; *name; name++) {
            EXPECT_PARSED(parse("{'layers': [{'fill': 'red', 'blend': '%s'}]}", *name));
            ck_assert_int_eq(layer_at(0)->blend.mode, mode);
        }
    }
}
END_TEST

START_TEST(premultiplied_blends_change_only_the_default_alpha)
{
    const struct layer *layer = parse_layer("'image': 'QUJD', 'blend': 'premultiplied'");
    ck_assert(layer->premultiplied && layer->blend.mode == BLEND_NORMAL);
    ck_assert(!parse_layer("'alpha': 'straight', 'image': 'QUJD', 'blend': 'premultiplied'")->premultiplied);
    layer = parse_layer("'fragment': 'premultiplied', 'image': 'QUJD', 'blend': 'Blend One One'");
    ck_assert(layer->premultiplied && layer->blend.fragment == FRAGMENT_PREMULTIPLIED);
}
END_TEST

/* Unity's numbers for the colour's factors and operation, then the alpha's. */
static const struct {
    const char *json, *want;
} equations[] = {
    {"{}", "1 0 0, 1 10 0"},
    {"{'src': 5, 'dst': '10', 'op': 2, 'srcAlpha': 'zero', 'dst-alpha': 'GL_ONE_MINUS_DST_COLOR', "
     "'op_alpha': 'GL_FUNC_SUBTRACT'}",
     "5 10 2, 0 4 1"},
    {"'Blend SrcAlpha One'", "5 1 0, 1 10 0"},
    {"'BlendOp Max'", "1 0 4, 1 10 0"},
    {"'blendop RevSub,Min blend DstColor Zero,Zero One'", "2 0 2, 0 1 3"},
    {"'Blend 0 5 10'", "5 10 0, 1 10 0"},
    {"'Blend 0 3'", "0 3 0, 1 10 0"},
    {"'Blend Off BlendOp Max'", "1 0 0, 1 10 0"},
    {"'`Blend\\u00a0One One;`'", "1 1 0, 1 10 0"},
    {"'// Blend One One\\r\\n\\tBlend SrcAlpha /* was One */ OneMinusSrcAlpha // Traditional transparency'",
     "5 10 0, 1 10 0"},
    {"'Blend SrcAlpha One\\nColorMask RGB\\nCull Off Lighting Off ZWrite [_ZWrite] Offset -1, -1 Fog { Color "
     "(0,0,0,0) }'",
     "5 1 0, 0 1 0"},
    {"'Shader \\'a/Blend\\' { Properties { _T (\\'T\\', 2D) = \\'white\\' {} } SubShader { Tags { "
     "\\'Queue\\'=\\'Transparent\\' } LOD 100\\n"
     "Pass { Blend One OneMinusSrcColor\\nCGPROGRAM\\nfloat4 Blend(float4 c[2]) { return c[0]; }\\nENDCG } } "
     "Fallback Off }'",
     "1 6 0, 1 10 0"},
};

START_TEST(equations_and_pasted_shaderlab_are_read)
{
    EXPECT_PARSED(
        parse("{'layers': [{'fill': 'red', 'fragment': 'straight', 'blend': %s}]}", equations[_i].json));
    struct blend blend = layer_at(0)->blend;
    g_autofree char *got =
        g_strdup_printf("%d %d %d, %d %d %d", blend.colour.src, blend.colour.dst, blend.colour.operation,
                        blend.alpha.src, blend.alpha.dst, blend.alpha.operation);
    ck_assert_int_eq(blend.mode, BLEND_EQUATION);
    ck_assert_str_eq(got, equations[_i].want);
}
END_TEST

#define RED "'fill': 'red', "

static const struct {
    const char *keys, *pointer, *words;
} wrong_layers[] = {
    {"", "", "needs \"image\", \"fill\", \"text\", \"layers\" or \"qr\""},
    {RED "'text': 'a'", "", "both \"fill\" and \"text\""},
    {RED "'opactiy': 1", "/opactiy", "did you mean \"opacity\""},
    {RED "'blendMode': 'a'", "/blendMode", "did you mean \"blend\""},
    {"'text': 'a', 'fontSize': 9", "/fontSize", "did you mean \"size\""},
    {RED "'a/b~': 1", "/a~1b~0", "use one of fill, name"},
    {RED "'FILL': 'red'", "/FILL", "repeats"},
    {RED "'Font': 'a'", "/Font", "key of a text layer, but this is a fill layer"},
    {RED "'colour': 'red'", "/colour", "key of a text layer"},
    {RED "'fit': 'cover'", "/fit", "key of an image layer"},
    {RED "'isolate': false", "/isolate", "key of a group"},
    {"'layers': [], 'isolate': false, 'blur': 1", "/blur", "\"isolate\": false"},
    {RED "'opacity': 50, 'name': 'logo'", "/opacity", "from 0 to 1, not 50 (layer \"logo\")"},
    {RED "'opacity': 'nan'", "/opacity", "from 0 to 1"},
    {RED "'x': '0x10'", "/x", "pixels, or a percentage"},
    {RED "'x': '2em'", "/x", "pixels, or a percentage"},
    {RED "'x': 1e7", "/x", "to 1000000"},
    {RED "'width': -1", "/width", "not -1"},
    {RED "'padding': [1, 2, 3, 4, 5]", "/padding", "one to four lengths"},
    {RED "'padding': [1, 'auto']", "/padding/1", "not \"auto\""},
    {RED "'margin': '1 2em'", "/margin", "not \"2em\""},
    {"'layers': [], 'gap': 4", "/gap", "needs a \"layout\""},
    {"'layers': [], 'layout': 'row', 'columns': 4", "/columns", "\"grid\""},
    {"'layers': [{'fill': 'red', 'anchor': 'center'}], 'layout': 'row'", "/layers/0/anchor", "\"absolute\""},
    {RED "'blur': -1", "/blur", "from 0 to 500"},
    {RED "'visible': 'no'", "/visible", "true or false"},
    {RED "'anchor': 'botom'", "/anchor", "did you mean \"bottom\""},
    {RED "'flip': true", "/flip", "a name"},
    {RED "'corners': [[0, 0], [0, 0], [0, 0], [0]]", "/corners/3", "[x, y]"},
    {RED "'corners': [[0, 0], [0, 0], [0, 0], [0, 0]], 'rotate': 1", "/corners", "\"rotate\""},
    {RED "'mask': {}", "/mask", "needs \"image\""},
    {RED "'fragment': 'multiply-ready'", "/fragment", "equation"},
    {RED "'blend': 'mutliply'", "/blend", "did you mean \"multiply\""},
    {RED "'blend': 'SrcAlpha One'", "/blend", "\"Blend SrcAlpha One\""},
    {RED "'blend': {'src': 11}", "/blend/src", "from 0 to 10"},
    {RED "'blend': 'Blend SrcAlpah One'", "/blend", "did you mean \"SrcAlpha\""},
    {RED "'blend': 'Blend One'", "/blend", "two factors"},
    {RED "'blend': 'Blend One One Zero One'", "/blend", "comma"},
    {RED "'blend': 'Blend 1 One One'", "/blend", "render target"},
    {RED "'blend': 'Blend [_SrcBlend] [_DstBlend]'", "/blend", "[_SrcBlend] is a material's property"},
    {RED "'blend': 'Blend One One Blend One Zero'", "/blend", "twice"},
    {RED "'blend': 'ZWrite Off BlendOpp Max Blend One One'", "/blend", "did you mean \"BlendOp\""},
    {RED "'blend': 'Blend One One ColorMask 16'", "/blend", "from 0 to 15"},
    {RED "'blend': '// Blend One One'", "/blend", "no Blend"},
    {"'fill': [255, 0, 0]", "/fill/0", "from 0 to 1"},
    {"'fill': 'ff8000'", "/fill", "%23"},
    {"'fill': '#ff800'", "/fill", "#rrggbb"},
    {"'fill': 'rgb(1 2 3 4 5)'", "/fill", "three numbers"},
    {"'fill': 'color(unheard 1 0 0)'", "/fill", "three numbers"},
    {RED "'rotate': '1px'", "/rotate", "a number"},
    {RED "'each': 'tags'", "/each", "Only a template"},
    {"'fill': 'rgb(1, 2)'", "/fill", "rgb()"},
    {"'fill': 'ornage'", "/fill", "did you mean \"orange\""},
    {"'fill': {'linear': 0}", "/fill", "needs \"stops\""},
    {"'fill': {'radial': false, 'stops': ['red', 'red']}", "/fill/radial", "only be true"},
    {"'fill': {'checker': 2, 'stops': ['red', 'red', 'red']}", "/fill/stops", "exactly two"},
    {"'fill': {'linear': 0, 'stops': ['red', null]}", "/fill/stops/1", "not null"},
    {"'text': 'a', 'max_lines': 1.5", "/max_lines", "whole number"},
    {"'text': 'a', 'min_size': 33", "/min_size", "at most"},
    {"'image': 5", "/image", "base64"},
    {"'image': {'ref': 'nope'}", "/image", "\"nope\""},
    {"'image': {'asset': ''}", "/image/asset", "path"},
    {"'image': {'asset': 'a', 'url': 'b'}", "/image", "only one"},
};

START_TEST(a_wrong_layer_is_explained_at_its_place)
{
    g_autofree char *pointer = g_strconcat("/layers/1", wrong_layers[_i].pointer, NULL);
    expect_error(parse("{'layers': [{'fill': 'red'}, {%s}]}", wrong_layers[_i].keys), STATUS_BAD_SCENE,
                 pointer, wrong_layers[_i].words);
}
END_TEST

static const struct {
    const char *json, *pointer, *words;
} wrong_scenes[] = {
    {"[]", "", "JSON object"},
    {"{}", "", "needs \"layers\""},
    {"{'layers': [{'x': 1e999}]}", "", "number at line 1, column 23"},
    {"{'layers': {}}", "/layers", "array"},
    {"{'layers': [null]}", "/layers/0", "a layer"},
    {"{'layers': [],\n'layers': []}", "", "repeated at line 2"},
    {"{'layers': [], 'variables': {}}", "/variables", "template"},
    {"{'layers': [], 'canvas': {'width': '50%'}}", "/canvas/width", "whole number"},
    {"{'layers': [], 'output': {'format': 'heic'}}", "/output/format", "png, jpeg, webp, gif, "},
    {"{'layers': [], 'output': {'depth': 12}}", "/output/depth", "8 or 16"},
    {"{'layers': [], 'output': {'depth': 16, 'format': 'jpg'}}", "/output/depth", "\"png\""},
    {"{'layers': [], 'output': {'quality': 50}}", "/output/quality", "\"jpeg\""},
    {"{'layers': [], 'output': {'lossless': true, 'format': 'jpeg'}}", "/output/lossless", "\"webp\""},
    {"{'layers': [], 'Images': {'unused': {'asst': 'a'}}}", "/Images/unused/asst", "\"asset\""},
    {"{'layers': [{'image': {'ref': 'logo'}}], 'images': {'Logo': 'QUJD'}}", "/layers/0/image",
     "did you mean \"Logo\""},
    {"{'layers': [{'image': 'logo'}], 'images': {'logo': 'QUJD'}}", "/layers/0/image", "{\"ref\": \"logo\"}"},
    {"{'layers': [], 'images': {'a': {'ref': 'a'}}}", "/images/a", "circle"},
};

START_TEST(a_wrong_scene_is_explained_at_its_place)
{
    expect_error(parse("%s", wrong_scenes[_i].json), STATUS_BAD_SCENE, wrong_scenes[_i].pointer,
                 wrong_scenes[_i].words);
}
END_TEST

static const struct {
    const char *limit, *within, *past, *pointer;
} limited[] = {
    {"max-layers", "{'layers': [{'text': ''}, {'text': ''}]}",
     "{'layers': [{'text': ''}, {'text': ''}, {'text': ''}]}", "/layers/0/layers"},
    {"max-depth", "{'layers': [{'text': ''}]}", "{'layers': [{'layers': []}]}", "/layers/0/layers/0/layers"},
    {"max-text", "{'text': 'ab'}, {'text': 'é'}", "{'text': 'abc'}, {'text': 'é'}", "/layers/1/text"},
    {"max-blur", "{'text': '', 'blur': 5}", "{'text': '', 'shadow': {'blur': 5.1}}", "/layers/0/shadow/blur"},
};

START_TEST(limits_hold_exactly)
{
    limits = (struct scene_limits){
        .max_scene = 1000, .max_layers = 3, .max_depth = 1, .max_text = 4, .max_blur = 5};
    EXPECT_PARSED(parse("{'layers': [%s]}", limited[_i].within));
    expect_error(parse("{'layers': [%s]}", limited[_i].past), STATUS_OVER_LIMIT, limited[_i].pointer,
                 "at most");
    ck_assert_str_eq(error.limit, limited[_i].limit);
}
END_TEST

START_TEST(equal_references_are_merged_and_only_visible_ones_listed)
{
    EXPECT_PARSED(parse(
        "{'layers': [{'image': {'asset': 'a'}}, {'image': {'ref': 'same'}, 'mask': {'image': {'url': 'a'}}},"
        "{'layers': [{'image': {'asset': 'hidden'}}], 'visible': false}],"
        "'images': {'same': {'asset': 'a'}, 'unused': {'url': 'unused'}}}"));
    const struct reference *asset = parsed.references, *url = asset->next;
    ck_assert(asset->kind == REFERENCE_ASSET && asset->source == layer_at(0)->image &&
              asset->source == layer_at(1)->image);
    ck_assert(url->kind == REFERENCE_URL && url->source == layer_at(1)->mask.image && !url->next);
}
END_TEST

START_TEST(fallbacks_form_a_chain_outside_the_list)
{
    EXPECT_PARSED(
        parse("{'images': {'last': '" LONG_BASE64 "'}, 'layers': [{'image': {'asset': 'a'}},"
              "{'image': {'url': 'u', 'fallback': {'asset': 'a', 'fallback': {'ref': 'last'}}}}]}"));
    const struct reference *url = parsed.references->next, *last = url->fallback->fallback;
    ck_assert(!parsed.references->fallback && !url->next && url->fallback->kind == REFERENCE_ASSET);
    ck_assert_str_eq(url->fallback->source->pointer, "/layers/1/image/fallback");
    ck_assert_int_eq(last->kind, REFERENCE_INLINE);
    expect_bytes(last->source, LONG_DECODED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_image_layers_keys_reach_their_fields);
    tcase_add_test(tests, text_and_group_keys_reach_their_fields);
    tcase_add_test(tests, canvas_and_output_keys_reach_their_fields);
    tcase_add_test(tests, spelling_is_forgiven);
    ADD_TABLE_TEST(colours_are_read_as_css_reads_them, colours);
    ADD_TABLE_TEST(other_colour_spaces_are_converted, purples);
    tcase_add_test(tests, angles_take_the_units_of_css);
    tcase_add_test(tests, stops_are_placed_as_css_places_them);
    tcase_add_test(tests, every_blend_name_is_read);
    tcase_add_test(tests, premultiplied_blends_change_only_the_default_alpha);
    ADD_TABLE_TEST(equations_and_pasted_shaderlab_are_read, equations);
    ADD_TABLE_TEST(a_wrong_layer_is_explained_at_its_place, wrong_layers);
    ADD_TABLE_TEST(a_wrong_scene_is_explained_at_its_place, wrong_scenes);
    ADD_TABLE_TEST(limits_hold_exactly, limited);
    tcase_add_test(tests, equal_references_are_merged_and_only_visible_ones_listed);
    tcase_add_test(tests, fallbacks_form_a_chain_outside_the_list);
}
