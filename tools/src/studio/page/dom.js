// Describes elements, and changes only what differs, so that focus and clicks outlive a redraw.
// Text always becomes a text node: nothing from the content is ever parsed as markup.

/**
 * @typedef {object} Traits
 * @property {string | number} [key] Tells it from its siblings when they come and go.
 * @property {Record<string, string | number | boolean | null | undefined>} [set] Attributes.
 * @property {Record<string, string | number>} [vars] CSS variables.
 * @property {Record<string, (event: Event) => void>} [on]
 * @property {string} [value] Of a field.
 *
 * @typedef {{ name: string, traits: Traits, children: Child[] }} Plan
 * @typedef {Plan | string | false | null | undefined} Child
 */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Plan>} */
const plans = new WeakMap();

/**
 * @param {string} name A tag and its classes, as in `div.row.dim`.
 * @param {Traits | Child} [first]
 * @param {...Child} rest
 * @returns {Plan}
 */
export function h(name, first, ...rest) {
  const hasTraits = typeof first === "object" && first !== null && !("children" in first);
  return hasTraits
    ? { name, traits: first, children: rest }
    : { name, traits: {}, children: [first, ...rest] };
}

/**
 * @param {string} name
 * @param {string} label What it does, for its tooltip and for screen readers.
 * @param {() => void} click
 * @param {...Child} children
 */
export function button(name, label, click, ...children) {
  const set = { type: "button", title: label, "aria-label": label };
  return h(`button${name}`, { set, on: { click } }, ...children);
}

/**
 * @param {string} label
 * @param {(string | [string, string])[]} choices Each a value, or a value and its wording.
 * @param {string} value
 * @param {(value: string) => void} choose
 */
export function menu(label, choices, value, choose) {
  const options = choices.map((choice) => {
    const [value, wording] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { key: value, set: { value } }, wording);
  });
  const on = { change: (/** @type {Event} */ event) => choose(valueOf(event)) };
  return h("select", { value, set: { "aria-label": label }, on }, ...options);
}

/** @param {string} outline A path in a square of 16. */
export function icon(outline) {
  return h("svg.icon", { set: { viewBox: "0 0 16 16" } }, h("path", { set: { d: outline } }));
}

export const CROSS = icon("M4 4l8 8M12 4l-8 8");

/** @param {string} title @param {...Child} advice */
export function empty(title, ...advice) {
  return h("div.empty", h("strong", title), h("p", ...advice));
}

/** @param {Event} event */
export function valueOf(event) {
  return /** @type {HTMLInputElement} */ (event.target).value;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** Makes `parent` hold these children. @param {Element} parent @param {...Child} children */
export function render(parent, ...children) {
  const wanted = children.flatMap((child) => (child ? [child] : []));
  const spare = new Map(withIdentities([...parent.childNodes], (node) => plans.get(node)));
  const pairs = withIdentities(wanted, (child) => child).map(([identity, child]) => {
    const node = spare.get(identity) ?? create(parent, child);
    spare.delete(identity);
    return { node, child };
  });
  spare.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const { node, child } of pairs) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof child !== "string") update(/** @type {HTMLElement} */ (node), child);
    else if (node.textContent !== child) node.textContent = child;
  }
}

/**
 * Names each item by its tag, its key and how many like it came before.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Plan | string | undefined} planOf
 * @returns {[string, T][]}
 */
function withIdentities(items, planOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return items.map((item) => {
    const plan = planOf(item);
    const kind = typeof plan === "object" ? `${tagOf(plan)} ${plan.traits.key ?? ""}` : "";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return [`${counts.get(kind)} ${kind}`, item];
  });
}

/** @param {Plan} plan */
function tagOf(plan) {
  return plan.name.split(".")[0];
}

/** @param {Element} parent @param {Plan | string} plan @returns {ChildNode} */
function create(parent, plan) {
  if (typeof plan === "string") return document.createTextNode(plan);
  const tag = tagOf(plan);
  const isDrawn = tag === "svg" || parent.namespaceURI === SVG;
  return isDrawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

/** @param {HTMLElement} element @param {Plan} plan */
function update(element, plan) {
  const old = plans.get(element);
  if (old === plan) return;
  plans.set(element, plan);
  const { set = {}, vars = {}, on = {}, value } = plan.traits;
  if (old?.name !== plan.name) element.setAttribute("class", plan.name.split(".").slice(1).join(" "));
  for (const name of Object.keys({ ...old?.traits.set, ...set })) {
    const given = set[name];
    if (given === old?.traits.set?.[name]) continue;
    if (given === false || given === null || given === undefined) element.removeAttribute(name);
    else element.setAttribute(name, given === true ? "" : String(given));
  }
  for (const [name, given] of Object.entries(vars)) {
    if (given !== old?.traits.vars?.[name]) element.style.setProperty(`--${name}`, String(given));
  }
  for (const type of Object.keys(on)) element.addEventListener(type, dispatch);
  render(element, ...plan.children);
  if (value !== undefined && "value" in element && element.value !== value) element.value = value;
}

/** @param {Event} event */
function dispatch(event) {
  plans.get(/** @type {Node} */ (event.currentTarget))?.traits.on?.[event.type]?.(event);
}
