import type { ReactNode } from "react";

export function Mark(): ReactNode {
  return <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" width={26} height={26} />;
}
