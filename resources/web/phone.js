import { element, link } from "./link.js";

const GRAVITY = 9.80665;
const RADIANS = Math.PI / 180;
const send = link("motion", {});
let moved = false;

function report({ accelerationIncludingGravity: push, rotationRate: spin }) {
  if (push?.x == null) return;
  const accel = [push.x, push.y, push.z].map((value) => value / GRAVITY);
  const gyro = spin?.alpha == null ? null : [spin.alpha, spin.beta, spin.gamma].map((value) => value * RADIANS);
  send({ accel, gyro });
  element("movement").value = Math.abs(Math.hypot(...accel) - 1) + Math.hypot(...(gyro ?? [0])) / 8;
  if (!moved) element("state").textContent = "Sending. Keep this page open while you move.";
  moved = true;
}

element("start").onclick = async () => {
  // An iPhone asks, and only during a tap.
  if ((await window.DeviceMotionEvent?.requestPermission?.()) === "denied") {
    element("problem").textContent = "Motion was refused. Close the browser, open it again, and allow motion.";
    return;
  }
  addEventListener("devicemotion", report);
  element("start").disabled = true;
  navigator.wakeLock?.request().catch(() => {});
  setTimeout(() => {
    if (!moved) element("state").textContent = "This device gives no motion. It can still record.";
  }, 2000);
};
element("record").onclick = () => send({ record: element("gesture").value });
element("stop").onclick = () => send({ stop: true });
