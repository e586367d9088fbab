// ES5, for Chrome 44. Text from the desk goes into the page only as textContent.
(function () {
  "use strict";

  var POLL_MS = 200, PATIENCE_MS = 3000, SETTLE_MS = 400, TOUCH_MS = 1000, UNAIDED_MS = 60000;
  var byLanguage = JSON.parse(document.body.dataset.labels), first = document.body.dataset.first, labels;
  var input = element("text");
  var shown = {}, shownAs = "", changedAt = 0, touchedAt = 0, unaidedUntil = 0;
  var page = 0, askedToType = false;

  function element(id) {
    return document.getElementById(id);
  }

  function request(path, body, then) {
    var call = new XMLHttpRequest();
    call.open(body === null ? "GET" : "POST", path);
    call.timeout = PATIENCE_MS;
    call.onloadend = function () {
      if (then) then(call.status, call.responseText);
    };
    call.send(body);
  }

  function poll() {
    request("display", null, function (status, text) {
      setTimeout(poll, status === 200 ? POLL_MS : 5 * POLL_MS);
      if (status === 200) show(JSON.parse(text));
      else if (Date.now() > unaidedUntil) trouble(status === 403 ? labels.locked : labels.away, false);
    });
  }

  function trouble(caption, emergency) {
    show({ visit: null, caption: caption, note: "", choices: [], emergency: emergency });
  }

  // If the desk does not answer, the page gives the advice itself, and says that nobody has been alerted.
  function raiseAlarm() {
    say(byLanguage[first].emergency, function (status) {
      if (status === 204) return;
      unaidedUntil = Date.now() + UNAIDED_MS;
      trouble(labels.unaided, true);
    });
  }

  function show(display) {
    if (JSON.stringify(display) === shownAs) return;
    var last = shown;
    shown = display;
    shownAs = JSON.stringify(display);
    if (display.language && byLanguage[display.language] !== labels) relabel(display.language);
    if (display.visit !== last.visit) forget();
    if (display.turn !== last.turn) {
      page = 0;
      askedToType = false;
    }
    document.documentElement.className = display.emergency ? "emergency" : "";
    // French puts a space before some marks, and a line must not start with one.
    element("caption").textContent = display.caption.replace(/ (?=[:;?!\u00bb])/g, "\u00a0");
    element("aside").textContent = display.aside || "";
    element("note").textContent = display.note;
    if (display.turn !== last.turn || String(display.choices) !== String(last.choices)) offer();
    fit();
  }

  function relabel(language) {
    labels = byLanguage[language] || byLanguage[first];
    document.documentElement.lang = labels.language;
    ["emergency", "send", "notice"].forEach(function (id) { element(id).textContent = labels[id]; });
    input.placeholder = labels.type_here;
    input.setAttribute("aria-label", labels.type_here);
    [].forEach.call(element("languages").children, function (made) {
      made.setAttribute("aria-pressed", made.lang === language);
    });
    element("keys").textContent = "";
    labels.keys.trim().split(/\s+/).forEach(function (letters, place, rows) {
      var row = element("keys").appendChild(document.createElement("div"));
      row.className = "row";
      letters.split("").forEach(function (letter) { key(row, letter, letter, ""); });
      if (place === 0) key(row, labels["delete"], "", "wide");
      if (place === rows.length - 1) key(row, labels.space, " ", "wide");
    });
  }

  function key(row, label, typed, className) {
    var made = row.appendChild(document.createElement("button"));
    made.type = "button";
    made.textContent = label;
    made.className = className;
    made.setAttribute("data-key", typed);
  }

  // A fresh field has no undo history either.
  function forget() {
    var fresh = input.cloneNode();
    fresh.value = "";
    input.parentNode.replaceChild(fresh, input);
    input = fresh;
  }

  function offer() {
    var typing = shown.wants_text || askedToType;
    var mayAsk = shown.visit !== null && shown.choices.length > 2 && !shown.wants_text;
    var mayType = mayAsk || (shown.emergency && shown.choices.length > 0), type = mayAsk ? labels.type : labels.details;
    var room = (typing ? 6 : 8) - (mayType ? 1 : 0), paged = shown.choices.length > room;
    var size = paged ? room - 1 : room, nav = element("choices");
    page %= Math.ceil(shown.choices.length / size) || 1;
    nav.textContent = "";
    shown.choices.slice(page * size, (page + 1) * size).forEach(function (label) {
      button(label, "", function () { say(label); });
    });
    if (paged) button(labels.more, "own", function () { page += 1; offer(); });
    if (mayType) button(typing ? labels.back : type, "own", function () { askedToType = !typing; offer(); });
    nav.className = nav.children.length <= 3 && !paged ? "few" : "";
    document.body.className = typing ? "typing" : "";
    if (!typing) forget();
    changedAt = Date.now();
    fit();
  }

  // The second half of a double tap must not press whatever has just appeared under the finger.
  function button(label, className, press) {
    var made = document.createElement("button");
    made.textContent = label;
    made.className = className;
    made.onclick = function () {
      if (Date.now() - changedAt < SETTLE_MS) return;
      changedAt = Date.now();
      press();
    };
    element("choices").appendChild(made);
  }

  function fit() {
    var lines = element("lines"), rem = 3.6;
    do {
      lines.style.fontSize = rem + "rem";
      rem -= 0.2;
    } while (rem > 1.3 && lines.offsetHeight > element("words").clientHeight);
    [].forEach.call(element("choices").children, shrink);
  }

  // German has long words, and Chrome 44 cannot hyphenate.
  function shrink(made) {
    made.style.fontSize = "";
    var px = parseFloat(getComputedStyle(made).fontSize), least = 0.55 * px;
    while (px > least && (made.scrollWidth > made.clientWidth || made.scrollHeight > made.clientHeight)) {
      made.style.fontSize = (px *= 0.93) + "px";
    }
  }

  function say(text, then) {
    request("say", "turn=" + shown.turn + "&text=" + encodeURIComponent(text), then);
  }

  function touch() {
    if (Date.now() - touchedAt < TOUCH_MS) return;
    touchedAt = Date.now();
    request("touch", "");
  }

  function type(key) {
    var text = input.value;
    if (!key) input.value = text.replace(/([\ud800-\udbff][\udc00-\udfff]|.)$/, "");
    else if (text.length < input.maxLength) input.value += /(^|[ -])$/.test(text) ? key : key.toLowerCase();
    input.scrollLeft = input.scrollWidth;
  }

  element("emergency").onclick = raiseAlarm;
  element("languages").onclick = function (event) {
    if (event.target.lang) say(event.target.textContent);
  };
  element("typing").onclick = function (event) {
    if (event.target.hasAttribute("data-key")) type(event.target.getAttribute("data-key"));
  };
  element("typing").onsubmit = function (event) {
    var text = input.value, visit = shown.visit;
    event.preventDefault();
    if (!text.trim()) return;
    input.value = "";
    say(text, function (status) {
      if (status !== 204 && shown.visit === visit && document.body.className) input.value = text;
    });
  };
  document.addEventListener("click", touch);
  document.addEventListener("input", touch);
  document.addEventListener("contextmenu", function (event) { event.preventDefault(); });
  window.addEventListener("resize", fit);
  relabel(first);
  poll();
})();
