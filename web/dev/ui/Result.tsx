import type { ContentBlock } from "@modelcontextprotocol/client";
import type { ReactNode } from "react";
import type { LinkError } from "../host/link";
import type { Call } from "./calls";

/** Text that may scroll, so the keyboard can reach it. */
export const Text = ({ children, failed }: { children: ReactNode; failed?: boolean }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must take focus
  <pre tabIndex={0} className={failed ? "error" : undefined}>
    {children}
  </pre>
);

export const pretty = (value: unknown) => JSON.stringify(value, null, 2);

export function Blocks({ blocks = [], failed }: { blocks?: ContentBlock[]; failed?: boolean }) {
  return blocks.map((block, index) => {
    const key = `${index}`;
    return block.type === "image" ? (
      <img key={key} alt="Sent to the model" src={`data:${block.mimeType};base64,${block.data}`} />
    ) : (
      <Text key={key} failed={failed}>
        {block.type === "text" ? block.text : pretty(block)}
      </Text>
    );
  });
}

export function Failure({ error }: { error: LinkError }) {
  const url = error.data?.signInUrl ?? "";
  return /^https?:/.test(url) ? (
    <p className="empty" role="alert">
      {error.message}{" "}
      <a href={url} target="_blank" rel="noreferrer">
        Sign in
      </a>
    </p>
  ) : (
    <p className="error" role="alert">
      {error.message}
    </p>
  );
}

export function Result({ call: { name, result, error, progress, cancel } }: { call: Call }) {
  if (error) return <Failure error={error} />;
  if (!result) {
    return (
      <p className="row" role="status">
        <progress
          aria-label={name}
          {...(progress?.total && { value: progress.progress, max: progress.total })}
        />
        <span>{progress?.message ?? `Calling ${name}…`}</span>
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      </p>
    );
  }
  const { content, structuredContent, isError, _meta } = result;
  const size = content.reduce((sum, block) => sum + (block.type === "text" ? block.text.length : 0), 0);
  return (
    <>
      <p className="muted" role="status">
        <code>{name}</code> {isError ? "failed" : "returned"} with {size.toLocaleString()} characters of text
      </p>
      <Blocks blocks={content} failed={isError} />
      <Folded title="Structured content" value={structuredContent} />
      <Folded title="_meta, which only the widget gets" value={_meta} />
    </>
  );
}

export function Folded({ title, value }: { title: string; value: unknown }) {
  if (value === undefined) return null;
  return (
    <details>
      <summary>{title}</summary>
      <Text>{pretty(value)}</Text>
    </details>
  );
}
