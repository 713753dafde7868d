import { useEffect, useState } from "react";
import { type Change, json, type Pending, visible } from "./api";

const HEADINGS = {
  site: "Let the agent use this site?",
  call: "Allow this call?",
  request: "Let this request through?",
  dialog: "Answer OK to the page’s dialog?",
};
const CHOICES = { once: "Allow once", always: "Always allow", no: "Refuse", never: "Block this site" };

export function Approvals({ pending, change }: { pending: Pending[]; change: Change }) {
  return (
    <section aria-label="Waiting for you" aria-live="polite" className="approvals">
      {pending.map((question, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a question that moves must wait again before it takes a click
        <Approval key={`${place} ${question.key}`} question={question} change={change} />
      ))}
    </section>
  );
}

function Approval({ question, change }: { question: Pending; change: Change }) {
  // A question can appear or move under the pointer, and must not take a click that was meant for the last one.
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), 500);
    return () => clearTimeout(timer);
  }, []);

  return (
    <article className="card approval">
      <h2>{HEADINGS[question.about]}</h2>
      <dl>
        <dt>Site</dt>
        <dd>{question.origin}</dd>
        <dt>Tool</dt>
        <dd>
          <code>{visible(question.tool)}</code> <span className="muted">from {question.source}</span>
        </dd>
        <dt>Arguments</dt>
        <dd>
          <pre>{json(question.arguments)}</pre>
        </dd>
        <dt>Reason</dt>
        <dd>{visible(question.reason)}</dd>
      </dl>
      <div className="row">
        {question.choices.map((answer) => (
          <button
            key={answer}
            type="button"
            disabled={!armed}
            className={{ once: "primary", always: "", no: "", never: "danger" }[answer]}
            onClick={() => change("answer", { key: question.key, answer })}
          >
            {CHOICES[answer]}
          </button>
        ))}
      </div>
    </article>
  );
}
