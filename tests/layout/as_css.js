// Builds each scene as the page that the manual says it equals, and returns every element's edges by pointer.
const [scenes] = arguments;

const css = (value) => (Array.isArray(value) ? value.map(css).join(" ") : typeof value === "number" ? `${value}px` : value);
const flexName = (name) => (name === "start" || name === "end" ? `flex-${name}` : name);

function styleOfGroup(layer) {
  const shared = { gap: css(layer.gap), alignItems: flexName(layer.align), justifyContent: flexName(layer.justify) };
  if (layer.layout !== "grid") {
    const wrap = layer.wrap ? "wrap" : "nowrap";
    return { ...shared, display: "flex", flexFlow: `${layer.layout} ${wrap}`, alignContent: "flex-start" };
  }
  const rows = "height" in layer ? "minmax(0, 1fr)" : "auto";
  return { ...shared, display: "grid", grid: `auto-flow ${rows} / repeat(${layer.columns}, minmax(0, 1fr))` };
}

function elementOf(layer, pointer, parent) {
  const element = document.createElement(layer.image ? "canvas" : "div");
  element.dataset.pointer = pointer;
  if (layer.image) Object.assign(element, { width: layer.crop.width, height: layer.crop.height });
  const align = layer.align_self ?? parent?.align ?? "stretch";
  const style = {
    boxSizing: "border-box",
    position: parent && !layer.absolute ? "relative" : "absolute",
    left: css(layer.x ?? 0),
    top: css(layer.y ?? 0),
    flex: `${layer.grow ?? 0} ${layer.shrink ?? (layer.fill || layer.image ? 0 : 1)} auto`,
    alignSelf: flexName(layer.image && align === "stretch" ? "start" : layer.align_self),
    border: `${layer.border?.width ?? 0}px solid`,
    minWidth: css(layer.min_width ?? 0),
    minHeight: css(layer.min_height ?? 0),
    maxWidth: css(layer.max_width),
    maxHeight: css(layer.max_height),
    ...Object.fromEntries(["width", "height", "padding", "margin"].map((key) => [key, css(layer[key])])),
    ...(layer.layout && styleOfGroup(layer)),
    ...(layer.text && { font: `${layer.size}px/${layer.line_height ?? "normal"} "Noto Sans"` }),
  };
  Object.assign(element.style, Object.fromEntries(Object.entries(style).filter(([, value]) => value !== undefined)));
  element.append(layer.text ?? "", ...(layer.layers ?? []).map((each, i) => elementOf(each, `${pointer}/layers/${i}`, layer)));
  return element;
}

return scenes.map(({ canvas, layers }) => {
  document.body.style = `margin: 0; position: relative; width: ${canvas.width}px; height: ${canvas.height}px;
    text-rendering: geometricPrecision; overflow-wrap: anywhere`;
  document.body.replaceChildren(elementOf(layers[0], "/layers/0"));
  const edgesOf = ({ left, top, right, bottom }) => [left, top, right, bottom];
  const elements = [...document.querySelectorAll("[data-pointer]")];
  return Object.fromEntries(elements.map((each) => [each.dataset.pointer, edgesOf(each.getBoundingClientRect())]));
});
