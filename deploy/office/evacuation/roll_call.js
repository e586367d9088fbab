// <roll-call src="…">: the list of an evacuation, kept alike on every phone. A tick waits here until it is saved.
const put = (element, text) => {
  if (element.textContent !== (text || "")) element.textContent = text || "";
};
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

customElements.define("roll-call", class extends HTMLElement {
  connectedCallback() {
    if (this.rows) return;
    this.innerHTML = `
      <header><h2></h2><p class="count" role="status"></p><p class="warning" role="alert"></p></header>
      <div class="tools">
        <input type="search" autocomplete="off">
        <button class="only-missing" aria-pressed="false"></button><button class="print"></button>
      </div>
      <ul class="counted"></ul><h3></h3><ul class="earlier"></ul>`;
    this.rows = new Map();
    this.unsaved = new Map();
    this.list = { people: [], labels: {} };
    this.one("input").oninput = () => this.draw();
    this.one(".print").onclick = () => window.print();
    this.one(".only-missing").onclick = ({ target }) => {
      target.setAttribute("aria-pressed", target.getAttribute("aria-pressed") !== "true");
      this.draw();
    };
    this.draw();
    this.keepUp();
  }

  one(selector) {
    return this.querySelector(selector);
  }

  // One request at a time, so that an old answer never undoes a newer one.
  async keepUp() {
    while (this.isConnected) {
      const [tick] = this.unsaved.values();
      const abort = new AbortController(), timer = setTimeout(() => abort.abort(), 15000);
      try {
        const address = this.getAttribute("src") + (tick ? `?${new URLSearchParams(tick)}` : "");
        const answer = await fetch(address, { method: tick ? "POST" : "GET", signal: abort.signal });
        if (!answer.ok) throw new Error(answer.statusText);
        this.list = await answer.json();
        this.offline = false;
        if (tick && this.unsaved.get(tick.visit) === tick) this.unsaved.delete(tick.visit);
      } catch {
        this.offline = true;
      }
      clearTimeout(timer);
      this.draw();
      if (this.offline || !this.unsaved.size) await new Promise((wake) => setTimeout((this.wake = wake), 1000));
    }
  }

  draw() {
    const { list } = this, { labels } = list;
    const warnings = [this.offline && (labels.offline || "No connection."), list.warning, list.ended];
    put(this.one("h2"), list.heading);
    put(this.one(".count"), list.count);
    put(this.one(".warning"), warnings.filter(Boolean).join(" "));
    put(this.one(".only-missing"), labels.only_missing);
    put(this.one(".print"), labels.print);
    put(this.one("h3"), list.people.some((person) => !person.counted) && labels.earlier);
    this.one("header").className = list.ended ? "ended" : list.missing ? "some-missing" : "";
    this.one(".tools").hidden = !list.people.length;
    this.one("input").placeholder = labels.search || "";
    this.one("input").setAttribute("aria-label", labels.search || "");
    const listed = new Set(list.people.map((person) => person.visit));
    for (const [visit, row] of this.rows) {
      if (listed.has(visit)) continue;
      row.remove();
      this.rows.delete(visit);
    }
    for (const counted of [true, false]) {
      const group = this.one(counted ? ".counted" : ".earlier");
      list.people.filter((person) => person.counted === counted).forEach((person, place) => {
        const row = this.rows.get(person.visit) || this.addRow(person.visit);
        this.drawRow(row, person);
        if (group.children[place] !== row) group.insertBefore(row, group.children[place] || null);
      });
    }
  }

  addRow(visit) {
    const row = document.createElement("li");
    row.innerHTML = `<label><input type="checkbox"><span>
      <b dir="auto"></b><span class="about"></span><span class="note"></span><span class="ticked"></span></span></label>`;
    const box = row.querySelector("input");
    // Under "Missing only", the second half of a double tap would land on the next name.
    box.onclick = (event) => Date.now() - (this.vanishedAt || 0) > 500 || event.preventDefault();
    box.onchange = () => {
      this.unsaved.set(visit, { evacuation: this.list.evacuation, visit, safe: Number(box.checked) });
      this.draw();
      if (row.className) this.vanishedAt = Date.now();
      if (this.wake) this.wake();
    };
    this.rows.set(visit, row);
    return row;
  }

  drawRow(row, person) {
    const unsaved = this.unsaved.get(person.visit), box = row.querySelector("input");
    box.checked = Boolean(unsaved ? unsaved.safe : person.ticked);
    box.disabled = Boolean(this.list.ended);
    put(row.querySelector("b"), person.name);
    put(row.querySelector(".about"), person.about);
    put(row.querySelector(".note"), person.note);
    put(row.querySelector(".ticked"), unsaved ? this.list.labels.unsaved : person.ticked);
    row.querySelector(".ticked").classList.toggle("unsaved", Boolean(unsaved));
    const fits = fold(`${person.name} ${person.about}`).includes(fold(this.one("input").value).trim());
    const isDone = box.checked && this.one(".only-missing").getAttribute("aria-pressed") === "true";
    row.className = fits && !isDone ? "" : "filtered";
  }
});
