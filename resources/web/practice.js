import { drawGuide } from "./guide.js";
import { element, link } from "./link.js";

const SENT_SIDE = 400;
const camera = element("camera");
const frame = document.createElement("canvas");
let takenAt = null; // Of the frame that awaits its answer. One at a time, so that none waits in a queue.
let shownSigns = "";

// Names and signs are other people's text, so they are only ever set as text.
function made(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function signsOf({ signs, at }) {
  return signs.map((sign, number) => made("li", sign, number < at ? "done" : number === at ? "next" : ""));
}

function showMe(me) {
  element("score").textContent = me.score;
  element("target").textContent = me.signs[me.at];
  element("set").hidden = !me.teacher;
  const signs = JSON.stringify([me.signs, me.at]);
  if (signs !== shownSigns) element("signs").replaceChildren(...signsOf(me));
  shownSigns = signs;
}

function showRoom(people) {
  element("alone").hidden = people.length > 0;
  element("room").replaceChildren(
    ...people.map((person) => {
      const row = made("li", "", "person");
      const signs = made("ol", "", "signs");
      signs.append(...signsOf(person).slice(Math.max(0, person.at - 4)).slice(0, 8));
      row.append(made("b", person.seen || "·", "seen"), made("bdi", person.name), made("span", person.score), signs);
      return row;
    }),
  );
}

function showVerdict(verdict) {
  const looks = verdict.seen && !verdict.matches ? `That looks like ${verdict.seen}. ` : "";
  if (element("advice").textContent !== looks + verdict.advice) element("advice").textContent = looks + verdict.advice;
  element("stage").classList.toggle("matches", verdict.matches);
  element("held").value = verdict.held;
  drawGuide(element("guide"), verdict);
  dispatchEvent(new CustomEvent("answered", { detail: performance.now() - takenAt }));
}

const send = link("practice", {
  opened() {
    takenAt = null;
    send({ do: "name", text: element("name").value });
  },
  heard(news) {
    showMe(news.me);
    if (news.room) showRoom(news.room);
    if (news.decks && !element("deck").length) element("deck").append(...news.decks.map((deck) => new Option(deck, deck)));
    if (news.verdict) showVerdict(news.verdict);
    if ("verdict" in news) takenAt = null;
  },
});

function sendFrame() {
  camera.requestVideoFrameCallback(sendFrame);
  if (takenAt !== null) return;
  takenAt = performance.now();
  const { videoWidth: width, videoHeight: height } = camera;
  const scale = SENT_SIDE / Math.max(width, height);
  if (element("guide").width !== 2 * width || element("guide").height !== 2 * height) {
    Object.assign(element("guide"), { width: 2 * width, height: 2 * height });
    Object.assign(frame, { width: Math.round(width * scale), height: Math.round(height * scale) });
  }
  const pen = frame.getContext("2d", { willReadFrequently: true });
  pen.setTransform(-1, 0, 0, 1, frame.width, 0); // As it is shown: in a mirror.
  pen.drawImage(camera, 0, 0, frame.width, frame.height);
  // toBlob waits for an idle moment, which can take longer than the answer does.
  const jpeg = Uint8Array.from(atob(frame.toDataURL("image/jpeg", 0.85).split(",")[1]), (byte) => byte.charCodeAt(0));
  if (!send(new Blob([jpeg]))) takenAt = null;
}

const choose = (wish) => send({ do: wish, deck: element("deck").value, text: element("word").value });
element("choice").onsubmit = (event) => {
  event.preventDefault();
  choose("begin");
};
element("deck").onchange = () => {
  element("word").value = "";
  choose("begin");
};
element("set").onclick = () => choose("set");
element("skip").onclick = () => send({ do: "skip" });
element("name").oninput = () => send({ do: "name", text: element("name").value });
element("code").onload = () => (element("join").hidden = false);
element("code").src = "join.png";

try {
  camera.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 640 } });
  await camera.play();
  camera.requestVideoFrameCallback(sendFrame);
} catch {
  element("advice").textContent = "The camera can't be used. Allow it for this page, close other programs that use it, and load the page again.";
}
