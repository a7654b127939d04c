import { hash } from "node:crypto";
import { REDACTED } from "../model/secrets.ts";

/**
 * What stands for values that are not kept. Its 12 bits let `check` see that they were edited, and are too few to
 * tell what they were.
 */
export function markOf(values: string): string {
  return REDACTED + hash("sha256", values, "hex").slice(0, 3);
}

export function isMark(text: string): boolean {
  return text.startsWith(REDACTED);
}

const EMAIL = /^[<%]?[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}[>%]?$/i;
const PHONE = /^\+\d[\d ().-]{8,18}\d$|^\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}$/;
const SOCIAL_SECURITY = /^\d{3}-\d{2}-\d{4}$/;
const IBAN = /^[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?$/;
const CARD = /^[3-6]\d{3}(?:[ -]?\d){9,15}$/;

function passesLuhn(text: string): boolean {
  const digits = [...text.replace(/\D/g, "")].reverse().map(Number);
  return (
    digits.reduce((sum, digit, at) => sum + (at % 2 === 0 ? digit : ((2 * digit) % 10) + Number(digit > 4)), 0) % 10 ===
    0
  );
}

/** Whether a whole literal is an email address, or the number of a phone, a person, an account or a card. */
export function looksPersonal(text: string): boolean {
  if (text.length < 6 || text.length > 2000 || !/[@\d]/.test(text)) return false;
  const isOne = (one: string): boolean =>
    EMAIL.test(one) ||
    PHONE.test(one) ||
    SOCIAL_SECURITY.test(one) ||
    IBAN.test(one) ||
    (CARD.test(one) && passesLuhn(one));
  return text.split(/\s*[,;]\s*/).every(isOne);
}
