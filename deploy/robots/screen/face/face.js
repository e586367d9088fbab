// ES5, for Chrome 44. It draws what deploy/robots/screen/expression.py works out, and adds the blinking.
(function () {
  "use strict";

  var POLL_MS = 80, PATIENCE_MS = 3000, EASE_MS = 70, FRAME_MS = 33, BLINK_MS = 130, WAY_MS = 2000, GLOW = "#8be6ff";
  var ASLEEP = {
    turn: 0, tilt: 0.25, lean: 0, left: [0.2, 0.98, 0], right: [-0.2, 0.98, 0], way: null, awake: false, colour: "",
    mouth: { since: 0, step: 1, levels: [] }
  };
  var wanted = ASLEEP, eased = {}, drawn = {}, deskAheadS = 0, drawnAt = 0, blinkAt = 0, wayUntil = 0;

  function poll() {
    var call = new XMLHttpRequest();
    call.open("GET", "face");
    call.timeout = PATIENCE_MS;
    call.onloadend = function () {
      var answer = call.status === 200 ? JSON.parse(call.responseText) : {};
      setTimeout(poll, call.status === 200 ? POLL_MS : PATIENCE_MS / 3);
      wanted = answer.expression || ASLEEP;
      deskAheadS = answer.now - performance.now() / 1000;
    };
    call.send();
  }

  // The page is painted again only when something has changed, so a still face costs next to nothing.
  function set(part, attribute, value) {
    if (drawn[part + attribute] === value) return;
    drawn[part + attribute] = value;
    document.getElementById("face-" + part).setAttribute(attribute, value);
  }

  function ease(name, target, share) {
    var last = name in eased ? eased[name] : target;
    eased[name] = Math.abs(target - last) < 0.002 ? target : last + (target - last) * share;
    return eased[name];
  }

  function moved(x, y) {
    return "translate(" + x.toFixed(1) + " " + y.toFixed(1) + ")";
  }

  function path(pieces) {
    return pieces.map(function (piece) { return piece.toFixed ? piece.toFixed(1) : piece; }).join(" ");
  }

  // The nearer a part is to the visitor, the further it moves, which makes a flat head seem to turn.
  function drawHead(share, lean) {
    var across = Math.sin(ease("turn", wanted.turn, share)), down = Math.sin(ease("tilt", wanted.tilt, share) + lean);
    set("head", "transform", moved(22 * across, 34 * down + 40 * lean) + " rotate(" + (5 * across).toFixed(1) + ")");
    set("ears", "transform", moved(-9 * across, -10 * down));
    set("visor", "transform", moved(20 * across, 22 * down));
    set("features", "transform", moved(38 * across, 40 * down));
  }

  function drawFeatures(now, share) {
    var colour = wanted.colour, mouth = wanted.mouth;
    // The robot shows a smile by a green light, and a frown by an orange one.
    var smile = !colour ? 0 : colour.slice(3, 5) > colour.slice(1, 3) ? 1 : -1;
    if (now > blinkAt + BLINK_MS) blinkAt = now + 2000 + 3500 * Math.random();
    var shut = !wanted.awake || smile > 0 || now > blinkAt, arch = smile > 0 ? -24 : 14;
    set("features", "color", colour || GLOW);
    set("eyes", "transform", moved(0, -44) + (smile < 0 ? " scale(1 0.7)" : ""));
    set("eyes", "visibility", shut ? "hidden" : "visible");
    set("lids", "d", shut ? path(["M -57 -40 q 17", arch, "34 0 M 23 -40 q 17", arch, "34 0"]) : "M 0 0");

    var level = mouth.levels[Math.floor((now / 1000 + deskAheadS - mouth.since) / mouth.step)] || 0;
    var open = ease("open", level / 100, Math.min(1, 1.8 * share));
    var curve = ease("curve", wanted.awake ? 17 + (smile < 0 ? -20 : 6 * smile) : 6, share), half = 24 - 6 * open;
    var upper = curve * (1 - open), top = -1 - 4 * open;
    set("mouth", "d", path(["M", -half, top, "Q 0", upper, half, top, "Q 0", curve + 34 * open, -half, top, "Z"]));
  }

  // An arm that comes towards the visitor is drawn shorter, with a larger hand.
  function drawArm(side, sign, share, lean) {
    var along = wanted[side].map(function (part, axis) { return ease(side + axis, part, share); });
    var length = 30 + 62 * Math.sqrt(along[0] * along[0] + along[1] * along[1]), hand = 19 + 6 * along[2];
    var degrees = Math.atan2(along[1] + 0.25 * along[2], along[0]) * 180 / Math.PI;
    set(side, "transform", moved(sign * 94, 104 + 30 * lean) + " rotate(" + degrees.toFixed(1) + ")");
    set(side, "d", path(["M 0 -13 L", length - hand, -hand, "a", hand, hand, "0 0 1 0", 2 * hand, "L 0 13 a 13 13 0 0 1 0 -26"]));
  }

  // As on a signpost, an arrow that points down means behind the visitor. It outlasts the arm's short gesture.
  function drawWay(now) {
    if (wanted.way !== null) wayUntil = now + WAY_MS;
    set("way", "visibility", now < wayUntil ? "visible" : "hidden");
    if (wanted.way === null) return;
    set("way", "transform", moved(wanted.way > 0 ? 186 : -186, 30));
    set("arrow", "transform", "rotate(" + -wanted.way + ")");
  }

  function draw() {
    var now = performance.now(), share = 1 - Math.exp((drawnAt - now) / EASE_MS), lean = ease("lean", wanted.lean, share);
    drawnAt = now;
    set("trunk", "transform", moved(0, 30 * lean));
    drawHead(share, lean);
    drawFeatures(now, share);
    drawArm("left", 1, share, lean);
    drawArm("right", -1, share, lean);
    drawWay(now);
  }

  draw();
  setInterval(draw, FRAME_MS);
  poll();
})();
