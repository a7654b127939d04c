import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";

export interface Closable {
  onClose(): void;
}

export function Panel({ title, onClose, children }: Closable & { title: string; children: ReactNode }): ReactNode {
  const close = useRef<HTMLButtonElement>(null);
  useEffect(() => close.current?.focus(), []);
  return (
    <aside className="panel" aria-label={title} onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <header>
        <h2>{title}</h2>
        <button ref={close} type="button" className="icon" aria-label="Close" onClick={onClose}>
          <X size={16} />
        </button>
      </header>
      {children}
    </aside>
  );
}
