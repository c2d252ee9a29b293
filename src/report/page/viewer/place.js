// Where the reader is, kept in the address so that reloading, Back and a link all return there.
// Each part of the page reads its own slot when it is built, and writes it when it changes.
"use strict";

/** In a frame the address is the notebook's, so the place is only remembered. */
const IS_FRAMED = window.parent !== window;

class Place {
  static values = new URLSearchParams(location.hash.slice(1));
  static isStep = false;

  /** @param {number} graph each one has its own slots */
  constructor(graph = 0) {
    this.suffix = graph ? `.${graph}` : "";
  }

  /** @param {string} name @param {boolean} isStep whether Back undoes a change @returns {Slot} */
  slot(name, isStep = false) {
    const key = name + this.suffix;
    return {
      get: () => Place.values.get(key) ?? "",
      set: (value) => {
        if (value) Place.values.set(key, value);
        else Place.values.delete(key);
        Place.isStep ||= isStep;
        queueMicrotask(Place.save); // one click may change several slots
      },
    };
  }

  static save() {
    const { isStep } = Place;
    const hash = String(Place.values);
    Place.isStep = false;
    if (IS_FRAMED || hash === location.hash.slice(1)) return;
    const address = `${location.href.split("#")[0]}#${hash}`;
    history[isStep ? "pushState" : "replaceState"](null, "", address);
  }

  /** @param {() => void} rebuild runs after Back, Forward or an edit of the address */
  static onJump(rebuild) {
    addEventListener("popstate", () => {
      Place.values = new URLSearchParams(location.hash.slice(1));
      rebuild();
    });
  }
}

/** A short name for some text, which stays the same when the page is made again. */
function fingerprint(/** @type {string} */ text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}
