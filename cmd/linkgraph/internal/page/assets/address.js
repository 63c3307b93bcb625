// Keeps the place in the address, by names, so that Back, a reload and a link to a later export all lead there.

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// spellAddress leaves out what is not set, and escapes no more than it must.
const spellAddress = (place) =>
  Object.entries(place).filter(([, value]) => value || value === "")
    .map(([name, value]) => `${name}=${encodeURIComponent(value).replace(/%(3A|2F|3D|2C|40)/g, decodeURIComponent)}`).join("&");

function writeAddress(place) {
  if (spellAddress(place) !== spellAddress(readAddress())) history.pushState(null, "", "#" + spellAddress(place));
}

// remember keeps a value with the present entry of the history, for Back and a reload.
const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

const recall = (name) => history.state?.[name];

// addressed finds the thing whose address agrees with the place in all of its parts.
const addressed = (things, place) =>
  things.find(({ address }) => Object.entries(address).every(([name, value]) => String(value || "") === (place[name] ?? "") && (value !== "" || name in place)));
