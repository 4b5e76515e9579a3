// Replaces the kernel in a handout: answers plot_widget.js with the frames that frames.py recorded.

async function decompressJson(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new window.DecompressionStream("gzip"));
  return new Response(stream).json();
}

function appendElement(parent, tag, properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  return parent.appendChild(element);
}

function findNearestIndex(values, target) {
  const distances = values.map((value) => Math.abs(value - target));
  return distances.indexOf(Math.min(...distances));
}

// Appends a readout for each control, and a slider too if the recording has a grid of starts.
// Returns a function that updates them for a state.
function appendControls(root, { grid, states }, selectStart) {
  const row = appendElement(root, "div", { className: "emlib-row" });
  const sliders = [];
  const readouts = [];
  states[0].controls.forEach(([description], index) => {
    const label = appendElement(row, "label", { textContent: description });
    if (grid) {
      const values = grid.sliderValues[index];
      const slider = appendElement(label, "input", {
        type: "range",
        min: values[0],
        max: values.at(-1),
        step: values[1] - values[0],
        oninput: () => selectStart(sliders.map((input) => input.valueAsNumber)),
      });
      sliders.push(slider);
    }
    readouts.push(appendElement(label, "b"));
  });

  return function updateControls(state) {
    state.controls.forEach(([, value], index) => {
      const isNumber = typeof value === "number";
      readouts[index].textContent = isNumber ? Number(value.toPrecision(6)) : value;
      if (grid) sliders[index].value = value;
    });
  };
}

// Returns a function that highlights the buttons for a state.
function appendButtons(root, { buttons }, handleClick) {
  const row = appendElement(root, "div", { className: "emlib-row" });
  const elements = [];
  for (const [label, translation] of buttons) {
    const properties = { name: label, textContent: translation, onclick: () => handleClick(label) };
    elements.push(appendElement(row, "button", properties));
  }

  return function updateButtons(state) {
    for (const button of elements) {
      button.classList.toggle("mod-primary", state.highlighted.includes(button.name));
    }
  };
}

async function mountExplorer(root, plotWidget) {
  const recording = JSON.parse(root.querySelector("script").textContent);
  const { grid, states } = recording;
  const traits = { labels: recording.labels, covered: recording.covered };
  const listeners = {};
  const scenePromises = [];
  const updateControls = appendControls(root, recording, selectStart);
  const updateButtons = appendButtons(root, recording, handleButtonClick);
  let currentState = states[0];
  let currentIteration = recording.iteration; // null selects the last
  let drawQueue = Promise.resolve();

  function setTrait(name, value) {
    if (traits[name] === value) return;
    traits[name] = value;
    listeners[`change:${name}`]?.();
  }

  function loadScene(index) {
    if (!scenePromises[index]) scenePromises[index] = decompressJson(recording.scenes[index]);
    return scenePromises[index];
  }

  async function drawState(state, iteration, alertText = "") {
    updateControls(state);
    updateButtons(state);
    const [scene, frames] = await Promise.all([
      loadScene(state.sceneIndex),
      decompressJson(state.frames),
    ]);
    const frame =
      iteration === null
        ? frames.at(-1)
        : frames.findLast((candidate) => candidate.iteration <= iteration);
    if (alertText) frame.status += `<div role="alert">${alertText}</div>`;
    setTrait("frame", frame);
    setTrait("scene", scene);
  }

  // Decompression is asynchronous, so a queue keeps the frames in order.
  function scheduleDraw(alertText = "") {
    const state = currentState;
    const iteration = currentIteration;
    drawQueue = drawQueue
      .then(() => drawState(state, iteration, alertText))
      .then(() => setTrait("covered", false));
    return drawQueue;
  }

  function selectStart([x, y]) {
    const [xValues, yValues] = grid.sliderValues;
    const gridIndex = findNearestIndex(xValues, x) * yValues.length + findNearestIndex(yValues, y);
    currentState = states[grid.stateIndices[gridIndex]];
    return scheduleDraw();
  }

  function handleButtonClick(label) {
    const isPaused = currentIteration === 0 && recording.iteration === 0;
    if (label === recording.resetLabel) {
      currentIteration = recording.iteration;
    } else if (isPaused) {
      currentIteration = null;
    }
    const transition = currentState.transitions[label];
    if (typeof transition === "number") {
      currentState = states[transition];
      scheduleDraw();
    } else {
      scheduleDraw(transition);
    }
  }

  async function handleRequest({ viewId, position, iteration }) {
    if (iteration !== undefined) currentIteration = iteration;
    if (position) {
      const start = grid.limits.map(([low, high], axis) => low + position[axis] * (high - low));
      await selectStart(start);
    } else {
      await scheduleDraw();
    }
    listeners["msg:custom"]({ viewId, skipped: false, durationMs: 0 });
  }

  // The part of anywidget's model interface that plot_widget.js uses.
  const model = {
    get: (name) => traits[name],
    on: (eventName, listener) => {
      listeners[eventName] = listener;
    },
    send: handleRequest,
  };
  await drawState(currentState, currentIteration);
  plotWidget.render({ model, el: appendElement(root, "div") });
}

function mountExplorers(plotWidget) {
  for (const root of document.querySelectorAll(".emlib-explorer")) {
    mountExplorer(root, plotWidget);
  }
}

export default mountExplorers;
