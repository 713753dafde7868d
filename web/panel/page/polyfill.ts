// A polyfill's tools are invisible to CDP, so they are listed and called from inside the page.
import { findForm } from "./forms";
import {
  type Definition,
  describe,
  executeListed,
  type Input,
  isBlank,
  type ModelContext,
  ownTools,
  Registrations,
} from "./registrations";

const POLL_MS = 400;
type Holder = { modelContext?: ModelContext };

export class Polyfill {
  readonly registrations: Registrations;
  private context?: ModelContext;
  private reported = "";

  constructor(
    private readonly key: string,
    private readonly native: () => ModelContext | undefined,
    private readonly report: (message: object) => void,
  ) {
    this.registrations = new Registrations(key, () => queueMicrotask(() => this.sync()));
    // Observers run between script tags, which finds a polyfill before the next script uses it.
    const observer = new MutationObserver(() => this.find());
    observer.observe(document, { childList: true, subtree: true });
    addEventListener("load", () => this.sync().finally(() => observer.disconnect()));
    if (document.readyState === "complete") observer.disconnect();
    setInterval(() => this.sync(), POLL_MS);
  }

  private find(): ModelContext | undefined {
    if (this.context || isBlank()) return this.context;
    this.context = [(document as Holder).modelContext, (navigator as Holder).modelContext].find(
      (each) => each !== this.native() && typeof each?.registerTool === "function",
    );
    if (this.context && !Object.isFrozen(this.context)) this.registrations.wrap(this.context);
    this.context?.addEventListener?.("toolchange", () => this.sync());
    return this.context;
  }

  private async tools(context: ModelContext): Promise<Definition[]> {
    const listed = await ownTools(context).catch(() => []);
    const { live } = this.registrations;
    return [...listed.filter(({ name }) => !live.has(name)), ...[...live.values()].map(({ tool }) => tool)];
  }

  private describe(tool: Definition) {
    const id = this.registrations.idOf(tool.name);
    return describe(tool, id, id ? undefined : findForm(tool.name));
  }

  async sync(again = false): Promise<void> {
    const context = this.find();
    if (!context) return;
    const tools = (await this.tools(context)).map((tool) => this.describe(tool));
    const message = { type: "polyfill", tools, legacy: context !== (document as Holder).modelContext };
    if (again || JSON.stringify(message) !== this.reported) this.report(message);
    this.reported = JSON.stringify(message);
  }

  /** Runs the tool that `reviewed` describes, or throws the key. */
  async run(
    reviewed: { name: string },
    input: Input,
    signal: AbortSignal,
    onStart: () => void,
  ): Promise<unknown> {
    const context = this.context as ModelContext;
    const tool = (await this.tools(context)).find(({ name }) => name === reviewed.name);
    if (!tool || JSON.stringify(this.describe(tool)) !== JSON.stringify(reviewed)) throw new Error(this.key);
    onStart();
    const wrapped = this.registrations.idOf(tool.name);
    return wrapped ? tool.execute?.(input, { signal }) : executeListed(context, tool, input, signal);
  }
}
