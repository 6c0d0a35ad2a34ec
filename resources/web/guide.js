// The target sign, drawn over the learner's hand.

const FINGERS = [1, 5, 9, 13, 17].map((first) => [0, first, first + 1, first + 2, first + 3]);
const KNUCKLES = [5, 9, 13, 17];

export function drawGuide(canvas, { guide, hand, finger, matches }) {
  const pen = canvas.getContext("2d");
  const unit = canvas.height / 100;
  const line = (points, chain, colour, width) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width * unit, lineCap: "round", lineJoin: "round" });
    pen.beginPath();
    for (const at of chain) pen.lineTo(points[at][0] * canvas.width, points[at][1] * canvas.height);
    pen.stroke();
  };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  [...FINGERS, KNUCKLES].forEach((chain, number) => {
    line(guide, chain, "#0006", 2.6);
    line(guide, chain, matches ? "#3fd8c2" : number === finger ? "#ffb347" : "#fffc", 1.6);
  });
  if (finger !== null) line(hand, FINGERS[finger].slice(1), "#ff5a5a", 0.8);
}
