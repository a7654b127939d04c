import { type ReactNode, useState } from "react";
import { count } from "../../src/model/count.ts";
import { useAddress } from "../address.ts";
import { useFirst } from "../parts/table.tsx";
import type { Fold } from "./layout.ts";
import { type Closable, Panel } from "./panel.tsx";

export function FoldPanel({ fold, onClose }: Closable & { fold: Fold }): ReactNode {
  const address = useAddress();
  const [text, setText] = useState("");
  const { shown, more } = useFirst(fold.members.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase())));
  return (
    <Panel title={count(fold.members.length, fold.label)} onClose={onClose}>
      <input
        aria-label="Filter the list"
        placeholder="Filter the list"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <p className="muted">Choose one to draw it by itself.</p>
      <div className="choices">
        {shown.map(({ id, name }) => (
          <button type="button" key={id} onClick={() => address.set({ pin: [...address.all("pin"), id] })}>
            {name}
          </button>
        ))}
      </div>
      {more}
    </Panel>
  );
}
