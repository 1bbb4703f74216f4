// The page's scripts are joined in the order of their names. Users' text only ever becomes a text node.

async function inflated(holder) {
  const text = atob(holder.textContent), bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

const unpacked = async (holder) => JSON.parse(await inflated(holder));
const written = (count) => count.toLocaleString("en");
const canInflate = "DecompressionStream" in window;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
