// Runs in each frame before the page's own scripts, and records what they register. It runs no tool.
(() => {
  const BURST_MS = 100;
  const record = { tools: new Set(), refused: [], changes: 0, lastChange: -Infinity };
  const registeredInBurst = new Set();

  // Hosts see registrations that come together as one change, but not a tool that is registered again.
  function noteChange(registeredName) {
    if (performance.now() - record.lastChange > BURST_MS || registeredInBurst.has(registeredName)) {
      record.changes += 1;
      registeredInBurst.clear();
    }
    record.lastChange = performance.now();
    if (registeredName) registeredInBurst.add(registeredName);
  }

  function noteTool({ name, title, description, inputSchema, annotations }, signal) {
    const tool = JSON.stringify({ name: String(name), title, description, inputSchema, annotations });
    const entry = { tool };
    const remove = () => record.tools.delete(entry) && noteChange();
    record.tools.add(entry);
    noteChange(name);
    if (signal?.aborted) remove();
    else signal?.addEventListener("abort", remove);
  }

  const prototype = document.modelContext && Object.getPrototypeOf(document.modelContext);
  if (prototype) {
    const registerTool = prototype.registerTool;
    prototype.registerTool = async function (tool, options) {
      try {
        await registerTool.call(this, tool, options);
      } catch (error) {
        if (options?.signal?.aborted) noteChange(tool?.name);
        else record.refused.push({ name: String(tool?.name), kind: error.name, message: error.message });
        throw error;
      }
      noteTool(tool, options?.signal);
    };
  }

  window.__bothwaysCheck = {
    quietFor: () => performance.now() - record.lastChange,
    read: () =>
      JSON.stringify({
        native: Boolean(prototype),
        secure: isSecureContext,
        tools: [...record.tools].map((entry) => JSON.parse(entry.tool)),
        refused: record.refused,
        changes: record.changes,
        originTrial: Boolean(document.querySelector("meta[http-equiv=origin-trial i]")),
        inlineScripts: [...document.scripts].map((script) => script.text),
        forms: [...document.querySelectorAll("form[toolname]")].map((form) => ({
          name: form.getAttribute("toolname"),
          description: form.getAttribute("tooldescription"),
          password: Boolean(form.querySelector("input[type=password]")),
        })),
      }),
  };
})();
