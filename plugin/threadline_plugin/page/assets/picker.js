// The files of a new job, dropped or chosen.

const suffixOf = (file) => file.name.slice(file.name.lastIndexOf(".")).toLowerCase();

class Picker {
  files = { document: [], memory: [], glossary: [] };

  constructor(accepted) {
    this.accepted = accepted;
    this.zones = {
      document: this.zone(
        "document",
        "Drop a document here, or choose one",
        "XLIFF, Trados, memoQ, Phrase, Word, subtitles or TMX",
      ),
      memory: this.zone("memory", "Add a memory", "TMX or SDLTM, optional"),
      glossary: this.zone("glossary", "Add a glossary", "TBX, CSV or Excel, optional"),
    };
    this.element = h(".zones", Object.values(this.zones));
  }

  zone(role, invitation, hint) {
    const onchange = () => {
      for (const file of input.files) this.add(role, file);
      input.value = "";
    };
    const input = h("input", {
      type: "file",
      name: role,
      accept: this.accepted[role].join(),
      multiple: role !== "document",
      onchange,
    });
    const zone = h(
      `.zone.${role}`,
      {
        ondragover: () => zone.classList.add("over"),
        ondragleave: () => zone.classList.remove("over"),
        ondrop: (event) => {
          zone.classList.remove("over");
          const dropped = [...event.dataTransfer.files];
          for (const file of dropped) this.add(this.roleOf(file, role, dropped.length), file);
        },
      },
      h("label", input, h("b", invitation), h("span.aside", hint)),
      h("ul"),
    );
    return zone;
  }

  /** Files dropped together sort themselves; a TMX file among them is the memory. */
  roleOf(file, droppedOn, count) {
    const roles =
      count > 1 ? ["memory", "glossary", "document"] : [droppedOn, "document", "memory", "glossary"];
    return roles.find((role) => this.accepted[role].includes(suffixOf(file))) ?? droppedOn;
  }

  add(role, file) {
    const others = role === "document" ? [] : this.files[role].filter((other) => other.name !== file.name);
    this.set(role, [...others, file]);
  }

  set(role, files) {
    this.files[role] = files;
    const item = (file) => {
      const remove = () =>
        this.set(
          role,
          files.filter((other) => other !== file),
        );
      return h(
        "li",
        h("bdi", file.name),
        button("quiet", "×", remove, { "aria-label": `Remove ${file.name}` }),
      );
    };
    fill(this.zones[role].querySelector("ul"), files.map(item));
    this.zones[role].classList.toggle("filled", files.length > 0);
  }
}

// A file that misses its zone must not replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
