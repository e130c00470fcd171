// Saves a figure alone, as the command does: at its widest, under its title, and on white.

function titled(figure) {
  const svg = figure.querySelector(".chart").lastElementChild.cloneNode(true);
  const [, , width, height] = svg.dataset.titled.split(" ");
  svg.setAttribute("viewBox", svg.dataset.titled);
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  return new XMLSerializer().serializeToString(svg);
}

async function paint(svg) {
  const zoom = 2;
  const image = new Image();
  image.src = "data:image/svg+xml," + encodeURIComponent(svg);
  await image.decode();
  const canvas = new OffscreenCanvas(zoom * image.width, zoom * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches("figure button")) return;
  const figure = button.closest("figure");
  const svg = titled(figure);
  const file = button.value === "png" ? await paint(svg) : new Blob([svg], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${figure.id}.${button.value}`;
  link.click();
});
