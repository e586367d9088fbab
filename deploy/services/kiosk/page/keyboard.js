// The on-screen keyboard. ES5, for Chrome 44.
window.Keyboard = function (keys, icon) {
  "use strict";

  // By the label of its tab: three rows each.
  var ALPHABETS = {
    "àéñ": "áàâäãåæçéèêë íìîïñóòôöõøœ ßúùûüýÿðþơưİ",
    "łšğ": "āăąćčďđēěęėğģ īįıķĺľłļńňņőř ŕśšşșťțůűūųźżž",
    "Абв": "йцукенгшщзхъї фывапролджэєґ ячсмитьбюёіў",
    "Αβγ": "ςερτυθιοπάέή ασδφγηξκλίόύ ζχψωβνμώϊϋ",
    "عربي": "ضصثقفغعهخحجدذ شسيبلاتنمكطأإ ئءؤرىةوزظآپچگ",
    "עברית": "קראטוןםפ שדגכעיחלךף זסבהנמצתץ",
    "@+?": "@&+/()# ?!:\"_, '-"
  };
  var KEYPAD = ["123", "456", "789", "0"];
  var input, labels, field, alphabet, shifted;
  // A browser that cannot be told to keep its own keyboard away gets a read-only field, and a caret that is drawn.
  var isOld = !("inputMode" in document.createElement("input"));

  function open(anInput, theLabels, aField) {
    input = anInput;
    labels = theLabels;
    field = aField;
    alphabet = "";
    input.readOnly = isOld;
    input.onfocus = input.onclick = input.onkeyup = input.oninput = follow;
    draw();
    follow();
  }

  function draw() {
    var own = labels.keys.trim().toLowerCase().split(/\s+/), last;
    var isKeypad = field === "code" || field === "number";
    var rows = isKeypad ? KEYPAD : alphabet ? ALPHABETS[alphabet].split(" ") : own;
    keys.textContent = "";
    keys.className = isKeypad ? "keypad" : "";
    if (alphabet) tabs(row());
    rows.forEach(function (letters) {
      last = row();
      letters.split("").forEach(function (letter) { character(last, letter); });
    });
    if (!isKeypad) controls(last = row());
    control(last, "delete", function () { put("", true); });
  }

  function tabs(parent) {
    Object.keys(ALPHABETS).forEach(function (name) {
      key(parent, name, "tab", function () { show(name); }).setAttribute("aria-pressed", name === alphabet);
    });
  }

  function controls(parent) {
    var label = alphabet ? "abc" : "àé+";
    control(parent, "shift", function () { shift(!shifted); });
    key(parent, label, "control", function () { show(alphabet ? "" : Object.keys(ALPHABETS)[0]); })
      .setAttribute("aria-label", label + " " + labels.letters);
    key(parent, labels.space, "space", function () { put(" "); }).setAttribute("data-key", " ");
    character(parent, ".");
    control(parent, "left", function () { move(-1); });
    control(parent, "right", function () { move(1); });
  }

  function show(name) {
    alphabet = name;
    draw();
    shift(shifted);
  }

  function row() {
    var made = keys.appendChild(document.createElement("div"));
    made.className = "row";
    return made;
  }

  function key(parent, label, className, press) {
    var made = parent.appendChild(document.createElement("button"));
    made.type = "button";
    made.textContent = label;
    made.className = className;
    made.onclick = press;
    return made;
  }

  function character(parent, letter) {
    key(parent, letter, "letter", function () { put(this.textContent); }).setAttribute("data-key", letter);
  }

  function control(parent, name, press) {
    var made = key(parent, "", "control", press);
    made.id = name;
    made.setAttribute("aria-label", labels[name]);
    made.appendChild(icon(name));
  }

  function shift(on) {
    var button = document.getElementById("shift");
    shifted = on;
    if (button) button.setAttribute("aria-pressed", on);
    [].forEach.call(keys.querySelectorAll(".letter"), function (made) {
      var letter = made.getAttribute("data-key"), capital = letter.toUpperCase();
      made.textContent = on && capital.length === 1 ? capital : letter;
    });
  }

  // A character outside the basic plane takes two places.
  function beside(place, step) {
    var next = Math.max(0, Math.min(input.value.length, place + step));
    return /[\udc00-\udfff]/.test(input.value.charAt(next)) && next > 0 ? next + step : next;
  }

  function put(text, deletes) {
    var start = input.selectionStart, end = input.selectionEnd;
    if (deletes && start === end) start = beside(start, -1);
    if (text && input.value.length - (end - start) >= input.maxLength) return;
    input.value = input.value.slice(0, start) + text + input.value.slice(end);
    input.setSelectionRange(start + text.length, start + text.length);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function move(step) {
    var place = beside(input.selectionStart, isRightToLeft() ? -step : step);
    input.setSelectionRange(place, place);
    follow();
  }

  function isRightToLeft() {
    return getComputedStyle(input).direction === "rtl";
  }

  // Shift goes down by itself where a capital is usual, as after the apostrophe of O'Brien.
  function follow() {
    var before = input.value.slice(0, input.selectionStart), ruler = document.getElementById("ruler");
    var caret = document.getElementById("caret"), edge = parseFloat(getComputedStyle(input).paddingLeft);
    var isName = /^(name|host|detail\.company)$/.test(field), side = isRightToLeft() ? -1 : 1;
    shift(field === "detail.car" || (isName ? /(^|[ .'\u2019-])$/ : /^$/).test(before));
    ruler.textContent = before;
    var reach = ruler.offsetWidth, hidden = Math.max(0, reach - input.clientWidth + 2 * edge);
    ruler.textContent = "";
    input.scrollLeft = side * hidden;
    caret.style.display = isOld ? "block" : "";
    caret.style.left = (side > 0 ? 0 : input.offsetWidth) + side * (edge + input.clientLeft + reach - hidden) + "px";
  }

  // A key must not take the focus, or the caret would vanish.
  keys.onmousedown = function (event) {
    event.preventDefault();
    input.focus();
  };
  // A read-only field takes nothing from a real keyboard by itself.
  document.addEventListener("keydown", function (event) {
    if (isOld && event.target === input && event.keyCode === 8) put("", true);
  });
  document.addEventListener("keypress", function (event) {
    if (isOld && event.target === input && event.charCode >= 32) put(String.fromCharCode(event.charCode));
  });
  return { open: open };
};
