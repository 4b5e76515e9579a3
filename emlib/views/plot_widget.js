// The front end of plot_widget.py: displays frames, and sends drag and playback requests.

const MIN_INTERVAL_MS = 20; // between two requests
const INTERVAL_FACTOR = 1.1; // minimum interval, relative to the kernel's time for one request
const MAX_PENDING = 12; // requests without a response
const PLAYBACK_DURATION_MS = 6000; // of a long run
const MIN_FRAME_DURATION_MS = 60;
const MAX_FRAME_DURATION_MS = 400;
const LAYOUT_DELAY_MS = 100; // until the notebook's cells have their final heights
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

function appendElement(parent, tag, className = "", style = {}) {
  const element = document.createElement(tag);
  element.className = className;
  Object.assign(element.style, style);
  return parent.appendChild(element);
}

function appendSvgElement(parent, tag) {
  return parent.appendChild(document.createElementNS(SVG_NAMESPACE, tag));
}

// Text layout is most of the cost of a frame, so skip markup that has not changed.
function updateMarkup(element, markup) {
  if (element.currentMarkup === markup) return;
  element.currentMarkup = markup;
  element.innerHTML = markup;
}

function formatPercentage(part, total) {
  return `${(100 * part) / total}%`;
}

// Pipelines requests: it sends the latest without waiting for earlier responses, so that latency
// delays frames but does not lower the frame rate. The kernel's drawing time limits the rate.
function createRequestSender(model) {
  const viewId = Math.random();
  let latestRequest = null;
  let hasUnsentRequest = false;
  let isThrottled = false;
  let pendingCount = 0;
  let kernelDurationMs = 0;

  function flushRequest() {
    if (!hasUnsentRequest || isThrottled || pendingCount >= MAX_PENDING) return;
    model.send({ ...latestRequest, viewId, pendingCount, sentAtMs: performance.now() });
    hasUnsentRequest = false;
    isThrottled = true;
    pendingCount += 1;
    setTimeout(() => {
      isThrottled = false;
      flushRequest();
    }, Math.max(MIN_INTERVAL_MS, INTERVAL_FACTOR * kernelDurationMs));
  }

  function sendRequest(request) {
    latestRequest = request;
    hasUnsentRequest = true;
    flushRequest();
  }

  function isSeekPending() {
    return (hasUnsentRequest || pendingCount > 0) && "iteration" in latestRequest;
  }

  model.on("msg:custom", (response) => {
    if (response.viewId !== viewId) return;
    pendingCount -= 1;
    if (!response.skipped) {
      kernelDurationMs = response.durationMs;
    } else if (pendingCount === 0) {
      hasUnsentRequest = true; // the kernel skipped the latest request, so resend it
    }
    flushRequest();
  });

  return { sendRequest, isSeekPending };
}

function addDragListeners(dragArea, panelIndex, sendRequest) {
  let pointerDown = null;
  let bounds = null; // measured once for each drag, since measuring forces a layout
  let position = null;

  function getPosition(event) {
    const x = (event.clientX - bounds.left) / bounds.width;
    const y = (bounds.bottom - event.clientY) / bounds.height;
    return [x, y];
  }

  function isDragPointer(event) {
    return pointerDown !== null && event.pointerId === pointerDown.pointerId;
  }

  dragArea.onpointerdown = (event) => {
    if (event.button !== 0 || pointerDown) return;
    event.preventDefault();
    dragArea.setPointerCapture(event.pointerId);
    bounds = dragArea.getBoundingClientRect();
    position = getPosition(event);
    pointerDown = { panelIndex, position, timeStamp: event.timeStamp, pointerId: event.pointerId };
    sendRequest({ pointerDown, position });
  };
  dragArea.onpointermove = (event) => {
    if (!isDragPointer(event)) return;
    position = getPosition(event);
    sendRequest({ pointerDown, position });
  };
  dragArea.onlostpointercapture = (event) => {
    if (!isDragPointer(event)) return;
    sendRequest({ pointerDown, position, released: true });
    pointerDown = null;
  };
}

// Each panel is a viewport onto the whole background image, so that panels can wrap on a narrow
// page. Returns the panel's two layers: the dynamic axes and the marks.
function appendPanel(parent, scene, panelIndex, backgroundUrl, sendRequest) {
  const { left, width, box, draggable } = scene.panels[panelIndex];
  const { height } = scene;
  const panel = appendElement(parent, "div", "emlib-panel", {
    aspectRatio: `${width} / ${height}`,
  });
  panel.style.setProperty("--aspect-ratio", width / height);
  panel.classList.toggle("emlib-minor", panelIndex > 0 && !draggable);

  const background = appendElement(panel, "img", "", {
    left: formatPercentage(-left, width),
    width: formatPercentage(scene.width, width),
  });
  Object.assign(background, { src: backgroundUrl, alt: "", draggable: false });

  const overlay = appendSvgElement(panel, "svg");
  overlay.setAttribute("aria-hidden", "true");
  overlay.setAttribute("viewBox", `${left} 0 ${width} ${height}`);
  const axesLayer = appendSvgElement(overlay, "g");
  const marksLayer = appendSvgElement(overlay, "g");

  if (draggable) {
    const [axesLeft, axesBottom, axesWidth, axesHeight] = box;
    const dragArea = appendElement(panel, "div", "emlib-grab", {
      left: formatPercentage(axesLeft - left, width),
      bottom: formatPercentage(axesBottom, height),
      width: formatPercentage(axesWidth, width),
      height: formatPercentage(axesHeight, height),
    });
    addDragListeners(dragArea, panelIndex, sendRequest);
  }
  return [axesLayer, marksLayer];
}

// Appends a play button and an iteration slider. Returns a function that updates them for a frame.
function appendPlayer(parent, labels, { sendRequest, isSeekPending }, abortSignal) {
  const row = appendElement(parent, "div", "emlib-player");
  const button = appendElement(row, "button", "jupyter-button widget-button");
  const slider = appendElement(row, "input");
  const readout = appendElement(row, "span");
  button.dataset.lmSuppressShortcuts = true;
  slider.dataset.lmSuppressShortcuts = true;
  slider.type = "range";
  slider.ariaLabel = labels.iteration;
  let playbackTimer = null;

  function startPlayback() {
    const lastIteration = Number(slider.max);
    const stride = Math.ceil((lastIteration * MIN_FRAME_DURATION_MS) / PLAYBACK_DURATION_MS) || 1;
    const frameDurationMs = Math.min(
      Math.max(PLAYBACK_DURATION_MS / lastIteration, MIN_FRAME_DURATION_MS),
      MAX_FRAME_DURATION_MS,
    );
    playbackTimer = setInterval(
      () => seekIteration(slider.valueAsNumber + stride),
      frameDurationMs,
    );
    button.textContent = "❚❚";
    button.ariaLabel = labels.pause;
  }

  function stopPlayback() {
    clearInterval(playbackTimer);
    playbackTimer = null;
    button.textContent = "▶\uFE0E";
    button.ariaLabel = labels.play;
  }

  function seekIteration(iteration) {
    slider.value = iteration;
    const isLast = slider.value === slider.max;
    if (isLast) stopPlayback();
    sendRequest({ iteration: isLast ? null : slider.valueAsNumber });
  }

  function updatePlayer({ iteration, lastIteration }) {
    row.hidden = lastIteration === null;
    const hasRunChanged = Number(slider.max) !== lastIteration;
    slider.max = lastIteration;
    if (hasRunChanged || !(playbackTimer || isSeekPending())) slider.value = iteration;
    readout.textContent = `${labels.iteration} ${iteration} / ${lastIteration}`;
  }

  // A click on any other button, such as Reset, stops playback.
  function handleDocumentClick({ target }) {
    if (target !== button && target.closest?.("button")) stopPlayback();
  }

  button.onclick = () => {
    if (playbackTimer) {
      stopPlayback();
      return;
    }
    if (slider.value === slider.max) seekIteration(0);
    startPlayback();
  };
  slider.oninput = () => {
    stopPlayback();
    seekIteration(slider.valueAsNumber);
  };
  document.addEventListener("click", handleDocumentClick, { signal: abortSignal });
  abortSignal.addEventListener("abort", stopPlayback);
  stopPlayback();
  return updatePlayer;
}

function appendUncoverButton(stage, label, sendRequest) {
  const className = "jupyter-button widget-button mod-primary emlib-cover";
  const button = appendElement(stage, "button", className);
  button.textContent = label;
  button.dataset.lmSuppressShortcuts = true;
  button.onclick = () => {
    // The button is about to be hidden, so keep the keyboard focus within the explorer.
    stage.tabIndex = -1;
    stage.focus({ preventScroll: true });
    sendRequest({ uncover: true });
  };
}

// After Shift + Enter, scroll anchoring fixes the next cell's position, so a new explorer would
// extend above the viewport.
function scrollIntoViewAfterLayout(element) {
  const observer = new ResizeObserver(() => {
    if (!element.offsetHeight) return;
    observer.disconnect();
    const nextCell = element.closest(".jp-Cell")?.nextElementSibling;
    if (!nextCell?.contains(document.activeElement)) return;
    setTimeout(
      () => element.closest(".emlib-explorer").scrollIntoView({ block: "nearest" }),
      LAYOUT_DELAY_MS,
    );
  });
  observer.observe(element);
}

// The anywidget entry point. Returns a cleanup function.
function render({ model, el: root }) {
  const sender = createRequestSender(model);
  const abortController = new AbortController();
  const labels = model.get("labels");
  const stage = appendElement(root, "div", "emlib-stage");
  const picture = appendElement(stage, "div", "emlib-picture");
  const table = appendElement(stage, "div", "emlib-table");
  const updatePlayer = appendPlayer(root, labels, sender, abortController.signal);
  const status = appendElement(root, "div", "emlib-status");
  const caption = appendElement(root, "p", "emlib-caption");
  appendUncoverButton(stage, labels.uncover, sender.sendRequest);
  picture.setAttribute("role", "img");
  status.setAttribute("role", "status");
  let layersByPanel = [];
  let backgroundUrl = null;

  function updateFrame() {
    const frame = model.get("frame");
    layersByPanel.forEach((layers, panelIndex) => {
      layers.forEach((layer, layerIndex) => {
        updateMarkup(layer, frame.layers[panelIndex]?.[layerIndex] ?? "");
      });
    });
    updateMarkup(table, frame.table);
    updateMarkup(status, frame.status);
    picture.classList.toggle("emlib-faded", frame.faded);
    updatePlayer(frame);
  }

  function updateScene() {
    const scene = model.get("scene");
    URL.revokeObjectURL(backgroundUrl);
    backgroundUrl = URL.createObjectURL(new Blob([scene.svg], { type: "image/svg+xml" }));
    picture.replaceChildren();
    picture.style.setProperty("--aspect-ratio", scene.width / scene.height);
    layersByPanel = [];
    for (const index of scene.panels.keys()) {
      layersByPanel.push(appendPanel(picture, scene, index, backgroundUrl, sender.sendRequest));
    }
    picture.ariaLabel = scene.caption;
    caption.textContent = scene.caption;
    updateFrame();
  }

  function updateCover() {
    root.classList.toggle("emlib-covered", model.get("covered"));
  }

  model.on("change:covered", updateCover);
  model.on("change:frame", updateFrame);
  model.on("change:scene", updateScene);
  updateCover();
  updateScene();
  scrollIntoViewAfterLayout(root);
  return () => {
    abortController.abort();
    URL.revokeObjectURL(backgroundUrl);
  };
}

export default { render };
