// Loads the model's description, builds the page that suits it, and keeps its answer in step with its inputs.
//
// A page has one method, answer(signal). It fetches all that it needs, and returns a function that shows it all at
// once. So no two numbers on view are ever for different inputs.

import { ModelChanged, fetchText, session } from "./api.js";
import { $, say } from "./dom.js";
import { ForecastPage } from "./forecast.js";
import { listed } from "./numbers.js";
import { TablePage } from "./table.js";

// Times in milliseconds: until an answer that is out of date is hidden, and until newer inputs replace a request.
const hideAfter = 400;
const replaceAfter = 1000;

let page; // undefined until the model's description is here
let show; // draws the last answer
let running; // the request under way: its controller, and when it started
let wanted = false;
let hideTimer;
let checkModel = true;

async function loadModel(signal) {
  const model = JSON.parse(await fetchText("v1/model", undefined, signal));
  checkModel = false;
  if (model.id === session.model) return false;
  session.model = model.id;
  const names = listed(model.targets.map((target) => target.name), 4);
  document.title = `${names} · mixden`;
  $("#title").textContent = model.horizon ? `Forecasts of ${names}` : `The distribution of ${names}`;
  const lead = model.horizon ? `${model.horizon} steps of ${model.step}` : "Move an input to see the prediction change";
  $("#subtitle").textContent = `${lead}. Model ${model.id}.`;
  $("#answer").replaceChildren();
  page = new (model.horizon ? ForecastPage : TablePage)(model, refresh, page);
  return true;
}

// fetchAnswer starts again if the server has another model, which may refuse the old one's inputs.
async function fetchAnswer(signal) {
  if (checkModel) await loadModel(signal);
  try {
    return await page.answer(signal);
  } catch (error) {
    const mayHaveChanged = error instanceof ModelChanged || error.status === 422;
    if (mayHaveChanged && (await loadModel(signal))) return fetchAnswer(signal);
    throw error;
  }
}

// setStatus takes "", "waiting" or "failed".
function setStatus(state, text = "") {
  clearTimeout(hideTimer);
  hideTimer = undefined;
  $("#answer").className = state;
  say($("#status span"), text);
  $("#status").hidden = !text;
  $("#retry").hidden = state !== "failed";
}

function fail(error) {
  if (error.status !== 401) {
    setStatus("failed", `There is no answer for these inputs. ${error.message}`);
    return;
  }
  setStatus("failed", session.token && "The server refused that token.");
  $("#retry").hidden = true;
  $("#login").hidden = false;
  $("#token").select();
}

function hideSoon() {
  hideTimer ??= setTimeout(() => setStatus("waiting", "Waiting for the server…"), hideAfter);
}

// refresh runs one request at a time, and one more if it was called meanwhile.
async function refresh() {
  wanted = true;
  hideSoon();
  if (running) {
    const { controller, started } = running;
    setTimeout(() => controller.abort(), started + replaceAfter - performance.now());
    return;
  }
  while (wanted) {
    wanted = false;
    running = { controller: new AbortController(), started: performance.now() };
    await attempt(running);
  }
  running = undefined;
}

async function attempt({ controller, started }) {
  hideSoon();
  try {
    const next = await fetchAnswer(controller.signal);
    // While a slider moves, a prompt answer is worth showing although the inputs have gone on. A late one is not.
    if (wanted && performance.now() - started > hideAfter) return;
    $("#login").hidden = true;
    setStatus("");
    show = next;
    show();
  } catch (error) {
    if (!controller.signal.aborted) fail(error);
  }
}

$("#login").onsubmit = (event) => {
  event.preventDefault();
  session.token = $("#token").value.trim();
  refresh();
};

$("#retry").onclick = refresh;

// A link can't send the token, so with one the page fetches the document itself.
$("nav").onclick = async (event) => {
  if (!event.target.href || !(session.token || !$("#login").hidden)) return;
  event.preventDefault();
  try {
    $("#document pre").textContent = await fetchText(event.target.href);
    $("#document").showModal();
  } catch (error) {
    fail(error);
  }
};

// The server may have loaded another model while the user was elsewhere.
window.onfocus = async () => {
  if (!$("#login").hidden) return;
  const id = await fetchText("v1/model").then((text) => JSON.parse(text).id, () => "");
  if (id === session.model && !$("#answer").className) return;
  checkModel = true;
  refresh();
};

window.onhashchange = () => location.reload();

let width;
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== width && !$("#answer").className) show?.();
  width = contentRect.width;
}).observe($("header"));

refresh();
