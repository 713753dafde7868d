const PATHS = {
  close: "M5 5l10 10M15 5L5 15",
  details: "M3 6h14M3 14h14M7 3.5v5M13 11.5v5",
  edit: "M4 16l.8-3.6L13.5 3.7l2.8 2.8-8.7 8.7zM11.5 5.7l2.8 2.8",
  expand: "M12 4h4v4M16 4l-5 5M8 16H4v-4M4 16l5-5",
  people:
    "M7.5 9a2.5 2.5 0 1 0-.01 0M2.5 16a5 4.5 0 0 1 10 0M13 4.2a2.5 2.5 0 0 1 0 4.6M15 12.2a5 4.5 0 0 1 2.5 3.8",
  trash: "M4 6h12M8 6V4h4v2M5.5 6l.7 10h7.6l.7-10M8.5 9v4M11.5 9v4",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
