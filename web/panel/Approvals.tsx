import { type Change, json, type Pending, useArmed, visible } from "./api";

const HEADINGS = {
  site: "Let the agent use this site?",
  call: "Allow this call?",
  request: "Let this request through?",
  dialog: "Answer OK to the page’s dialog?",
};
const CHOICES = {
  once: "Allow once",
  session: "Allow until the browser closes",
  always: "Always allow",
  no: "Refuse",
  never: "Block this site",
};

const SESSION_WRITES = "Allow this site’s ordinary writes until the browser closes";

const shortened = (text: string, limit: number) => (text.length > limit ? `${text.slice(0, limit)}…` : text);

export function Approvals({ pending, change }: { pending: Pending[]; change: Change }) {
  return (
    <section aria-label="Waiting for you" aria-live="polite" className="approvals">
      {pending.map((question, place) => (
        <Approval key={question.key} question={question} place={place} change={change} />
      ))}
    </section>
  );
}

function Approval({ question, place, change }: { question: Pending; place: number; change: Change }) {
  const armed = useArmed(String(place));
  const said = [question.title, question.description].filter((each) => each) as string[];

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
        {said.length > 0 && (
          <>
            <dt>The page says</dt>
            <dd>
              <blockquote>{visible(shortened(said.join(" – "), 400))}</blockquote>
            </dd>
          </>
        )}
        {question.details.length > 0 && (
          <>
            <dt>Details</dt>
            <dd>
              {question.details.map((line, at) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: a question's lines never change
                <div key={at}>{visible(line)}</div>
              ))}
            </dd>
          </>
        )}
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
            className={{ once: "primary", session: "", always: "", no: "", never: "danger" }[answer]}
            onClick={() => change("answer", { key: question.key, answer })}
          >
            {answer === "session" && question.about !== "site" ? SESSION_WRITES : CHOICES[answer]}
          </button>
        ))}
      </div>
    </article>
  );
}
