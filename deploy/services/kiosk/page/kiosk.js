// ES5, for Chrome 44. Text from the desk goes into the page only as textContent.
(function () {
  "use strict";

  var POLL_MS = 200, PATIENCE_MS = 3000, SETTLE_MS = 400, TOUCH_MS = 1200, UNAIDED_MS = 60000;
  var MOST_TOPICS = 4, MOST_FAILURES = 3;
  var SMALL = /^(topic|help|own)$/, MAIN = /^(check_in|yes|accept|finished)$/;
  var data = document.body.dataset, byLanguage = JSON.parse(data.labels), longest = JSON.parse(data.longest), labels;
  var input = element("text"), keyboard = window.Keyboard(element("keys"), icon);
  var shown = { buttons: [] }, shownAs = "", touchedAt = 0, unaidedUntil = 0, settling = 0, failures = 0;
  var page = 0, askedToType = false, scanned = "";

  // The window's name outlasts a reload, and no other window has it.
  if (!/^usher[a-z0-9]{16}$/.test(window.name)) window.name = "usher" + randomLetters();
  var query = "?page=" + window.name + "&" + location.search.slice(1);

  function randomLetters() {
    return [].map.call(crypto.getRandomValues(new Uint8Array(16)), function (n) { return (n % 36).toString(36); }).join("");
  }

  function element(id) {
    return document.getElementById(id);
  }

  function icon(name) {
    var made = element("icon-" + name).cloneNode(true);
    made.removeAttribute("id");
    return made;
  }

  // French puts a space before some marks, and a line must not start with one.
  function write(target, text) {
    text = (text || "").replace(/ (?=[:;?!\u00bb])/g, "\u00a0");
    if (target.textContent !== text) target.textContent = text;
  }

  function request(path, body, then) {
    var call = new XMLHttpRequest();
    call.open(body === null ? "GET" : "POST", path + query);
    call.timeout = PATIENCE_MS;
    call.onloadend = function () {
      if (then) then(call.status, call.responseText);
    };
    call.send(body);
  }

  // It is a sign of life too. A touch that followed it could keep the next screen up for longer.
  function say(text, field, then) {
    touchedAt = Date.now();
    request("say", "turn=" + shown.turn + "&field=" + (field || "") + "&text=" + encodeURIComponent(text), then);
  }

  function touch() {
    if (Date.now() - touchedAt < TOUCH_MS) return;
    touchedAt = Date.now();
    request("touch", "");
  }

  // One or two lost answers are a hiccup of the network, and must not cost what has been typed.
  function poll() {
    request("display", null, function (status, text) {
      setTimeout(poll, status === 200 ? POLL_MS : 5 * POLL_MS);
      failures = status === 200 ? 0 : failures + 1;
      if (status === 200) return show(JSON.parse(text));
      if (failures < MOST_FAILURES && shownAs) return;
      if (Date.now() > unaidedUntil) trouble(status === 403 ? labels.locked : labels.away, false);
    });
  }

  function trouble(caption, emergency) {
    show({ visit: null, caption: caption, buttons: [], asides: [], closes_in_s: null, emergency: emergency });
  }

  // If the desk does not answer, the page gives the advice itself, and says that nobody has been alerted.
  function raiseAlarm() {
    say(byLanguage[data.first].emergency, "", function (status) {
      if (status === 204) return;
      unaidedUntil = Date.now() + UNAIDED_MS;
      trouble(labels.unaided, true);
    });
  }

  function show(display) {
    if (JSON.stringify(display) === shownAs) return;
    var last = shown, isNew = display.turn !== last.turn, isWarning = display.closes_in_s !== null;
    var isSameField = display.visit === last.visit && fieldOf(display) === fieldOf(last);
    shown = display;
    shownAs = JSON.stringify(display);
    if (display.language && display.language !== last.language) relabel(display.language);
    write(element("cancel"), display.survey ? display.survey.leave : labels.cancel);
    if (isNew) page = 0;
    if (isNew && display.survey) element("document").scrollTop = 0;
    if (isNew || display.visit !== last.visit) askedToType = false;
    // Between an answer and the next question there are no words for a moment.
    if (display.caption || isWarning || !isSameField) word(display);
    if (!isSameField || (isNew && !display.entry)) forget();
    if (display.entry && (!isSameField || display.entry.problem !== last.entry.problem)) complain(display.entry.problem);
    if (isWarning) count(display.closes_in_s);
    lay(isNew || JSON.stringify(display.buttons) !== JSON.stringify(last.buttons));
    if (isNew || isWarning !== (last.closes_in_s !== null)) focus();
  }

  function fieldOf(display) {
    return display.entry ? display.entry.field : "";
  }

  function word(display) {
    var parts = (display.done && /^(.+?[.!]) (.+)$/.exec(display.caption)) || ["", display.caption, ""];
    write(element("caption"), parts[1]);
    write(element("rest"), parts[2]);
    write(element("note"), display.note);
    write(element("progress"), display.survey && display.survey.progress);
    write(element("title"), display.document && display.document[0]);
    write(element("terms"), display.document && display.document[1]);
    element("asides").textContent = "";
    display.asides.forEach(function (aside) {
      var made = element("asides").appendChild(document.createElement("p"));
      made.lang = aside[0];
      write(made, aside[1]);
    });
  }

  function count(seconds) {
    element("count").textContent = seconds;
    write(element("closing"), labels.closing.replace("{seconds}", seconds));
  }

  function relabel(language) {
    labels = byLanguage[language] || byLanguage[data.first];
    document.documentElement.lang = labels.language;
    ["emergency", "notice", "cancel", "still_there", "stay", "restart"].forEach(function (id) {
      write(element(id), labels[id]);
    });
    write(element("back").lastChild, labels.step_back);
    write(element("scan").lastChild, labels.scan);
    element("suggestions").setAttribute("aria-label", labels.suggestions);
    [].forEach.call(element("languages").children, function (made) {
      made.setAttribute("aria-pressed", made.lang === language);
    });
    keyboard.open(input, labels, fieldOf(shown));
  }

  // A fresh field has no undo history either.
  function forget() {
    var fresh = input.cloneNode();
    fresh.value = shown.entry ? shown.entry.text : "";
    fresh.maxLength = shown.entry && !shown.survey ? longest.field : longest.text;
    input.parentNode.replaceChild(fresh, input);
    input = fresh;
    input.setSelectionRange(input.value.length, input.value.length);
    complain("");
    suggest([]);
    keyboard.open(input, labels, fieldOf(shown));
  }

  function complain(problem) {
    write(element("problem"), problem);
    input.setAttribute("aria-invalid", Boolean(problem));
    if (problem) input.focus();
  }

  function isTyping() {
    return Boolean(shown.entry) || askedToType;
  }

  function lay(withButtons) {
    var isHome = shown.buttons.some(function (one) { return one.name === "leaving"; }) && !shown.in_errand;
    var mode = isTyping() ? "typing" : shown.document ? "reading" : shown.done ? "done" : isHome ? "home" : "asking";
    var isFirstStep = mode === "home" || fieldOf(shown) === "code";
    document.documentElement.className = [
      shown.emergency ? "emergency" : "",
      shown.is_desk ? "desk" : "",
      shown.in_errand || askedToType ? "steps" : "",
      shown.is_desk && isFirstStep ? "scanning" : "",
      shown.survey ? "survey" : "",
      shown.survey && shown.survey.ends ? "rating" : "",
      shown.survey && !shown.survey.goes_back ? "one-way" : ""
    ].join(" ");
    document.body.className = shown.closes_in_s === null ? mode : "warning";
    write(element("label"), shown.entry ? shown.entry.label : labels.type_here);
    write(element("send"), shown.entry ? labels.next : labels.send);
    if (withButtons) offer();
    fit();
  }

  function offer() {
    var topics = shown.buttons.filter(function (one) { return one.name === "topic"; });
    var isPaged = topics.length > MOST_TOPICS + 1, size = isPaged ? MOST_TOPICS : topics.length;
    var mayType = shown.buttons.length > 0 && !shown.in_errand && !shown.done;
    element("tiles").textContent = element("chips").textContent = "";
    settle();
    if (askedToType) return;
    if (shown.survey) return survey(shown.survey);
    page %= Math.ceil(topics.length / size) || 1;
    topics.slice(page * size, (page + 1) * size).forEach(choice);
    if (isPaged) button(labels.more, "own", function () { page += 1; lay(true); });
    if (mayType) button(shown.emergency ? labels.details : labels.type, "own", function () { toggleTyping(true); });
    shown.buttons.filter(function (one) { return one.name !== "topic"; }).forEach(choice);
    element("tiles").className = "of-" + Math.min(element("tiles").children.length, 5);
  }

  // An answer is sent as its button's number, so that any words can be one.
  function survey(form) {
    var points = shown.buttons.filter(function (one) { return one.name === "point"; }).length;
    shown.buttons.forEach(function (one, number) {
      var made = button(one.label, one.name, function () { say(String(number), "button"); });
      var end = points && (number === 0 ? form.ends[0] : number === points - 1 ? form.ends[1] : "");
      if (end) made.setAttribute("aria-label", one.label + ": " + end);
      if (form.chosen === number) made.className = "main";
      if (form.chosen !== null && one.name !== "own") made.setAttribute("aria-pressed", form.chosen === number);
    });
    [].forEach.call(element("ends").children, function (made, side) { write(made, form.ends && form.ends[side]); });
    element("tiles").className = points ? "points" : "of-" + Math.min(element("tiles").children.length, 5);
  }

  function choice(one) {
    button(one.label, one.name, function () { say(one.label, one.name === "kind" ? "kind" : ""); });
  }

  function button(label, name, press) {
    var isSmall = SMALL.test(name) || isTyping();
    var made = element(isSmall ? "chips" : "tiles").appendChild(document.createElement("button"));
    if (element("icon-" + name) && (!isSmall || name === "code")) made.appendChild(icon(name));
    made.appendChild(document.createElement("span")).textContent = label;
    made.className = !isSmall && MAIN.test(name) && !element("tiles").querySelector(".main") ? "main" : "";
    made.onclick = function () {
      settle();
      press();
    };
    return made;
  }

  // The second half of a double tap must not press whatever has just appeared under the finger.
  function settle() {
    document.body.setAttribute("data-settling", "");
    clearTimeout(settling);
    settling = setTimeout(function () { document.body.removeAttribute("data-settling"); }, SETTLE_MS);
  }

  function toggleTyping(on) {
    askedToType = on;
    forget();
    lay(true);
    focus();
  }

  function focus() {
    (shown.closes_in_s !== null ? element("stay") : isTyping() ? input : element("caption")).focus();
  }

  function fit() {
    var lines = element("lines"), words = element("words"), rem = document.body.className.match(/typing|reading/) ? 2.6 : 3.8;
    do {
      lines.style.fontSize = rem + "rem";
      rem -= 0.2;
    } while (rem > 1.3 && words.scrollHeight > words.clientHeight);
    if (words.scrollHeight > words.clientHeight) words.tabIndex = 0;
    else words.removeAttribute("tabindex");
    [].forEach.call(element("tiles").children, shrink);
  }

  // German has long words, and Chrome 44 cannot hyphenate.
  function shrink(made) {
    made.style.fontSize = "";
    var px = parseFloat(getComputedStyle(made).fontSize), least = 0.55 * px;
    while (px > least && (made.scrollWidth > made.clientWidth || made.scrollHeight > made.clientHeight)) {
      made.style.fontSize = (px *= 0.93) + "px";
    }
  }

  function suggest(names) {
    element("suggestions").textContent = "";
    names.forEach(function (name) {
      var made = element("suggestions").appendChild(document.createElement("button")), parts = /^(.+?)(?: \((.*)\))?$/.exec(name);
      made.type = "button";
      made.textContent = parts[1] + " ";
      made.appendChild(document.createElement("small")).textContent = parts[2] || "";
      made.onclick = function () { submit(name); };
    });
    element("choices").className = names.length ? "covered" : "";
  }

  function edited() {
    var text = input.value, field = input;
    touch();
    complain("");
    if (fieldOf(shown) !== "host") return;
    request("suggest", "text=" + encodeURIComponent(text), function (status, names) {
      if (status === 200 && field === input && input.value === text) suggest(JSON.parse(names));
    });
  }

  function submit(text) {
    var field = input;
    if (!text.trim()) return complain(labels.empty);
    settle();
    say(text, fieldOf(shown), function (status, problem) {
      if (field !== input) return;
      if (status === 422) complain(problem);
      else if (shown.survey) complain(shown.entry.problem);
      else if (status === 204 && askedToType) toggleTyping(false);
    });
  }

  // A USB scanner types the QR code's text and Enter, wherever the focus is.
  function scan(event) {
    var code = event.keyCode === 13 && !shown.survey && /usher\D\d+$/i.exec(scanned);
    scanned = event.keyCode === 13 ? "" : (scanned + String.fromCharCode(event.charCode)).slice(-40);
    if (!code) return;
    event.preventDefault();
    input.value = input.value.replace(code[0], "");
    say(code[0]);
  }

  function step(label, inSurvey) {
    return function () {
      settle();
      if (askedToType) toggleTyping(false);
      else say(labels[label], shown.survey && inSurvey);
    };
  }

  element("emergency").onclick = raiseAlarm;
  element("back").onclick = step("step_back", "back");
  element("cancel").onclick = element("restart").onclick = step("cancel", "leave");
  element("languages").onclick = function (event) {
    if (event.target.lang) say(event.target.textContent);
  };
  element("typing").onsubmit = function (event) {
    event.preventDefault();
    submit(input.value);
  };
  element("document").onscroll = touch;
  document.addEventListener("click", touch);
  document.addEventListener("keydown", function () {
    if (shown.closes_in_s === null) touch();
  });
  document.addEventListener("input", edited);
  document.addEventListener("keypress", scan);
  document.addEventListener("contextmenu", function (event) { event.preventDefault(); });
  window.addEventListener("resize", fit);
  relabel(data.first);
  poll();
})();
