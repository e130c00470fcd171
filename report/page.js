// Saves a figure alone. A PNG is its SVG, painted at twice the size.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches("figure button")) return;
  const figure = button.closest("figure");
  const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  let blob = new Blob([svg], { type: "image/svg+xml" });
  if (button.value === "png") {
    const image = Object.assign(new Image(), { src: "data:image/svg+xml," + encodeURIComponent(svg) });
    await image.decode();
    const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    blob = await canvas.convertToBlob();
  }
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: `${figure.id}.${button.value}` }).click();
});
