const $ = (selector) => document.querySelector(selector);
const viewer = $("model-viewer");

// The viewer fetches its model and textures, which a page that may reach nothing cannot do.
const blobs = new Map();
const createObjectURL = URL.createObjectURL;
URL.createObjectURL = (blob) => {
  const address = createObjectURL(blob);
  blobs.set(address, blob);
  return address;
};
window.fetch = async (request) => new Response(blobs.get(request.url ?? request));

function show() {
  const strain = $("#strain").checked;
  $("#scale").hidden = !strain;
  for (const box of document.querySelectorAll("[data-node]")) {
    const node = box.dataset.node;
    for (const [name, mode] of [[node, !strain || node === "body"], [`${node}.strain`, strain]]) {
      const material = viewer.model?.getMaterialByName(name);
      material?.setAlphaMode("MASK");
      material?.setAlphaCutoff(box.checked && mode ? 0 : 2);
    }
  }
}

viewer.addEventListener("load", show);
$(".switches").addEventListener("change", show);
$("#blend")?.addEventListener("input", (event) => ($("#result").style.opacity = event.target.value / 100));
const bytes = Uint8Array.from(atob($("#model").textContent), (letter) => letter.charCodeAt(0));
viewer.setAttribute("src", URL.createObjectURL(new Blob([bytes])));
if (window.parent !== window) {
  for (const links of document.querySelectorAll(".files")) links.remove();
}
