// The React view of tests/behaviour/shelf.py, which tests/client drives in a real browser.
import { useAction, useHost, useQuery, useSession, useSiteTool, useViewState } from "bothways";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

function Shelf() {
  const [containing, setContaining] = useViewState("containing", "");
  const { data, error } = useQuery("list_books", { containing });
  const add = useAction("add_book");
  const { surface, theme } = useHost();
  const { signedOut } = useSession();
  const books = (data?.books ?? []) as { id: string; title: string }[];
  useSiteTool<{ text: string }>({
    name: "set_filter",
    description: "Show only the books whose title contains some text.",
    inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    execute({ text }) {
      setContaining(text);
      return { previous: containing };
    },
  });
  return (
    <>
      <h1>
        {surface} {theme}
      </h1>
      <p role="status">
        {signedOut ? "Signed out" : ((add.error ?? error)?.code ?? (data ? "Ready" : "Loading"))}
      </p>
      <input aria-label="Filter" value={containing} onChange={({ target }) => setContaining(target.value)} />
      <button type="button" onClick={() => add.run({ title: containing })}>
        Add
      </button>
      <ul>
        {books.map(({ id, title }) => (
          <li key={id}>{title}</li>
        ))}
      </ul>
    </>
  );
}

createRoot(document.querySelector("main") as HTMLElement).render(
  <StrictMode>
    <Shelf />
  </StrictMode>,
);
