"use strict";
// Making elements. Strings only ever become text nodes, so no document can inject markup.

/** `h("button.primary", { onclick }, "Save")`. Children that are false or nothing are left out. */
function h(spec, ...children) {
  const [name, ...classes] = spec.split(".");
  const element = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name || "div");
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

function button(classes, label, onclick, attributes = {}) {
  return h(`button.${classes}`, { type: "button", onclick, ...attributes }, label);
}

function logo() {
  return h(
    "svg:svg.logo",
    { viewBox: "0 0 30 18", "aria-hidden": "true" },
    h("svg:path", { d: "M3 14C3 -1 19 -1 19 14C19 6 27 6 27 14" }),
    [3, 19, 27].map((cx) => h("svg:circle", { cx, cy: 14, r: 2.6 })),
  );
}

const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

function duration(seconds) {
  if (seconds < 120) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
