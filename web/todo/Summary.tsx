import { useHost } from "bothways";
import { useLayoutEffect, useRef, useState } from "react";
import { dueLabel } from "./dates";
import type { Task } from "./types";

export function Summary({ task, today, tabIndex }: { task: Task; today: string; tabIndex: number }) {
  const { locale } = useHost();
  const { due, repeat, priority, list, notes } = task;
  return (
    <div className="summary">
      <p className="title" dir="auto">
        {task.title}
      </p>
      {notes && <Notes text={notes} tabIndex={tabIndex} />}
      <p className="facts">
        {due && (
          <time dateTime={due} className={due < today ? "late" : undefined}>
            {dueLabel(due, today, locale)}
          </time>
        )}
        {repeat && <span>{repeat}</span>}
        {priority !== "normal" && <span className={`priority ${priority}`}>{priority}</span>}
        {list && <bdi className="list">{list}</bdi>}
      </p>
    </div>
  );
}

/** Three lines of the notes, and a button if there are more. */
function Notes({ text, tabIndex }: { text: string; tabIndex: number }) {
  const paragraph = useRef<HTMLParagraphElement>(null);
  const [whole, setWhole] = useState(false);
  const [cut, setCut] = useState(false);
  useLayoutEffect(() => {
    const element = paragraph.current;
    if (!element || !text) return;
    const observer = new ResizeObserver(() => setCut(element.scrollHeight > element.clientHeight + 1));
    observer.observe(element);
    return () => observer.disconnect();
  }, [text]);
  return (
    <div className="notes">
      <p ref={paragraph} className={whole ? undefined : "clamped"} dir="auto">
        {text}
      </p>
      {(cut || whole) && (
        <button type="button" className="link" tabIndex={tabIndex} onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : "Show more"}
        </button>
      )}
    </div>
  );
}
