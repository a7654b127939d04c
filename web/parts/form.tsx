import type { FormEvent, ReactNode } from "react";
import { useAddress } from "../address.ts";

/** What was typed into a form's field, by its name. */
export type Values = (name: string) => string | undefined;

export function Form({
  onSubmit,
  className,
  children,
}: {
  onSubmit(value: Values): void;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const data = new FormData(
      event.currentTarget,
      event.nativeEvent instanceof SubmitEvent ? event.nativeEvent.submitter : null,
    );
    onSubmit((name) => String(data.get(name) ?? "").trim() || undefined);
  };
  return (
    <form className={className ?? "form"} onSubmit={submit}>
      {children}
    </form>
  );
}

export function Field({
  label,
  name,
  ...input
}: {
  label: string;
  name: string;
  defaultValue?: string;
  placeholder?: string;
  required?: boolean;
  type?: string;
}): ReactNode {
  return (
    <label>
      <span>{label}</span>
      <input name={name} autoComplete="off" {...input} />
    </label>
  );
}

interface ChoiceProps {
  readonly label: string;
  /** The setting in the address that it shows and changes. */
  readonly setting: string;
  /** A value, or a value with its words. */
  readonly options: readonly (string | readonly [value: string, words: string])[];
  /** What is shown while the address has no such setting. Default: the first option. */
  readonly fallback?: string;
}

export function Choice({ label, setting, options, fallback = "" }: ChoiceProps): ReactNode {
  const address = useAddress();
  return (
    <label className="inline">
      {label}
      <select
        value={address.one(setting) ?? fallback}
        onChange={({ target }) => address.set({ [setting]: target.value })}
      >
        {options.map((option) => {
          const [value, words] = typeof option === "string" ? [option, option] : option;
          return (
            <option key={value} value={value}>
              {words}
            </option>
          );
        })}
      </select>
    </label>
  );
}

export function listOf(text: string | undefined): string[] | undefined {
  return text
    ?.split(",")
    .map((one) => one.trim())
    .filter(Boolean);
}
