/* Whole shaders, with their passes and properties. */
#include "tests/scene/scenes.h"

#define PROGRAM "HLSLPROGRAM\n#pragma fragment f // ENDHLSL\nhalf4 f() { return Blend(c[0], 1); }\nENDHLSL\n"

#define FIXED_FUNCTION \
    "Shader 'Old/Blend' { Category { Blend SrcAlpha One AlphaTest Greater .01 ColorMask RGB Fog { Color " \
    "(0,0,0,0) }\n" \
    "BindChannels { Bind 'Color', color } SubShader { GrabPass { '_Behind' } UsePass 'Other/MAIN'\n" \
    "Pass { Material { Diffuse [_Color] } ColorMaterial AmbientAndDiffuse SeparateSpecular On Color (1, 1, " \
    "1, 1)\n" \
    "Offset -1, [_Units] SetTexture[_MainTex] { constantColor [_Tint] combine texture * primary DOUBLE, " \
    "one - texture } } }\n" \
    "SubShader { Pass { Name 'Cheap' Blend One One } } } Dependency 'A' = 'B' Fallback Off }"

#define LIT \
    "Shader 'Lit' { Properties { [Toggle(_A)] _SrcBlendy('a = (b', Range(0, 1)) = 9 _Map('}', 2D) = " \
    "'white' {}\n" \
    "[HideInInspector] _SrcBlend('__src', Float) = 1.0 _DstBlend ('__dst', Int)=0 _Op('', Float) = 0 " \
    "_Mask('', Float) = 15 }\n" \
    "HLSLINCLUDE\n#define A {\nENDHLSL SubShader { PackageRequirements { 'a.b': '[1.0,2.0]' } Future Thing " \
    "3 { Pass }\n" \
    "Pass { Tags { 'LightMode'='ShadowCaster' } ColorMask R " PROGRAM "}\n" \
    "Pass { Name 'Forward' Tags { 'LightMode' = 'UniversalForward' } Stencil { Pass Zero } BlendOp[_Op]\n" \
    "Blend[_SrcBlend][_DstBlend], One [ _DstBlend ] Blend 1 Off ColorMask [_Mask] ColorMask 0 1 " PROGRAM \
    "}\n" \
    "Pass { Tags { 'LightMode' = 'Universal2D' } Blend DstColor Zero " PROGRAM "} } CustomEditor 'E' }"

#define TWO "SubShader { Pass { Name 'A' } Pass { Blend Zero SrcColor } Blend One One }"
#define SURFACE(options) "SubShader { CGPROGRAM\n#pragma surface s " options "\nfloat alpha;\nENDCG }"
#define STRAIGHT "'fragment': 'straight'"

/* The layer's other keys, and Unity's numbers for the colour's factors and operation, then the alpha's. */
static const struct row {
    const char *shader, *keys, *want;
} shaders[] = {
    {FIXED_FUNCTION, "", "5 1 0, 0 1 0"},
    {FIXED_FUNCTION, "'pass': 2", "5 1 0, 0 1 0"},
    {FIXED_FUNCTION, "'pass': 'CHEAP'", "1 1 0, 0 1 0"},
    {LIT, STRAIGHT, "1 0 0, 1 0 0"},
    {LIT,
     STRAIGHT
     ", 'properties': {'_SrcBlend': 5.0, 'dstBlend': 'OneMinusSrcAlpha', '_Op': '2', '_Tint': [1, 1, 1]}",
     "5 10 2, 1 10 0"},
    {LIT, STRAIGHT ", 'properties': {'_Mask': 1}", "0 1 0, 1 0 0"},
    {LIT, STRAIGHT ", 'pass': 'Universal2D'", "2 0 0, 1 10 0"},
    {TWO, "'pass': '0'", "1 1 0, 1 10 0"},
    {TWO, "'pass': 1", "0 3 0, 1 10 0"},
    {"Pass { ColorMask 0 } Pass { Cull Front } Pass { Blend One One } Pass { blend one one }", "",
     "1 1 0, 1 10 0"},
    {"Shader 'Opaque' { SubShader { Pass { } } }", "", "1 0 0, 1 10 0"},
    {"SubShader { Blend One One Pass { Blend 0 Off } }", "", "1 0 0, 1 10 0"},
    {"SubShader { Blend One One }", "", "1 1 0, 1 10 0"},
    {"Pass { Blend One Zero Blend One One ColorMask ARGB BlendOp 3 Min, Max }", "", "1 1 0, 1 10 0"},
    {"Blend [_A] [_B]", "'properties': {'_A': 'GL_ONE', '_B': 1}", "1 1 0, 1 10 0"},
    {SURFACE("Lambert alpha"), STRAIGHT, "5 10 0, 1 10 0"},
    {SURFACE("Standard noshadow alpha"), STRAIGHT, "1 10 0, 1 10 0"},
    {SURFACE("Standard"), STRAIGHT, "1 0 0, 1 10 0"},
};

static bool parse_row(const struct row *row)
{
    g_autofree char *shader = double_quoted(row->shader), *escaped = g_strescape(shader, NULL);
    return parse("{'layers': [{%s%s'fill': 'red', 'blend': '%s'}]}", row->keys, *row->keys ? ", " : "",
                 escaped);
}

START_TEST(a_shader_gives_the_equation_of_its_pass)
{
    EXPECT_PARSED(parse_row(&shaders[_i]));
    struct blend blend = layer_at(0)->blend;
    g_autofree char *got =
        g_strdup_printf("%d %d %d, %d %d %d", blend.colour.src, blend.colour.dst, blend.colour.operation,
                        blend.alpha.src, blend.alpha.dst, blend.alpha.operation);
    ck_assert_str_eq(got, shaders[_i].want);
}
END_TEST

static const struct row refused[] = {
    {LIT, "", "\"fragment\" to \"straight\""},
    {"Blend Zero SrcColor\n" PROGRAM, "", "\"multiply-ready\""},
    {SURFACE("Lambert"), "", "\"fragment\""},
    {"Blend Zero SrcColor Pass { SetTexture [_T] { combine texture lerp (texture) constant } }", "",
     "\"fragment\""},
    {TWO, "", "blend differently; set \"pass\" to one of 0 (A), 1."},
    {TWO, "'pass': 2", "no such pass"},
    {FIXED_FUNCTION, "'pass': 0", "GrabPass"},
    {"SubShader { UsePass 'Other/MAIN' }", "", "another shader"},
    {LIT, STRAIGHT ", 'properties': {'_DstBlnd': 1}", "did you mean \"_DstBlend\""},
    {LIT, STRAIGHT ", 'properties': {'_DstBlend': 11}", "not a blend factor"},
    {LIT, STRAIGHT ", 'properties': {'_DstBlend': [1]}", "a name or"},
    {LIT, STRAIGHT ", 'properties': {'_Op': 21}", "can be previewed"},
    {"Pass { Belnd [_A] [_B] }", "", "did you mean \"Blend\""},
    {"Pass { Blending SrcAlpha One }", "", "belongs to no Blend"},
    {"Pass { Blend One One ColourMask RGB }", "", "did you mean \"ColorMask\""},
};

START_TEST(a_shader_that_leaves_its_picture_open_is_refused)
{
    expect_error(parse_row(&refused[_i]), STATUS_BAD_SCENE, "/layers/0/blend", refused[_i].want);
}
END_TEST

START_TEST(a_pass_and_properties_need_a_shader)
{
    expect_error(parse_row(&(struct row){"add", "'pass': 0", ""}), STATUS_BAD_SCENE, "/layers/0/pass",
                 "ShaderLab");
    expect_error(parse_row(&(struct row){"add", "'properties': {}", ""}), STATUS_BAD_SCENE,
                 "/layers/0/properties", "ShaderLab");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(a_shader_gives_the_equation_of_its_pass, shaders);
    ADD_TABLE_TEST(a_shader_that_leaves_its_picture_open_is_refused, refused);
    tcase_add_test(tests, a_pass_and_properties_need_a_shader);
}
