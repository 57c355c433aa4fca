// How sending an alert went.

import { minute } from "../core/format.js";
import { t } from "../core/language.js";
import { html } from "../core/preact.js";

// The service gives its reasons as English sentences. `code` is the number in one.
const REASONS = [
  [/receiver answered \d/, (code) => t("The receiver answered with the status {code}.", { code })],
  [/rate limit/, (code) => t("The receiver gets too many messages (its code {code}).", { code })],
  [/refused the message/, (code) => t("The receiver refused it (its code {code}).", { code })],
  [/did not answer/, () => t("The receiver did not answer in time.")],
  [/host name|connection/, () => t("The receiver could not be reached.")],
  [/certificate/, () => t("The receiver's certificate is not trusted.")],
  [/no channel of this name/, () => t("This channel no longer exists.")],
  [/watch was deleted/, () => t("Its watch was deleted.")],
  [/no longer has a channel/, () => t("Its watch no longer has a channel.")],
  [/was about has been deleted/, () => t("What it was about has been deleted.")],
];

function reasonFor(error) {
  const known = REASONS.find(([pattern]) => pattern.test(error));
  if (known) return known[1](/-?\d+/.exec(error)?.[0] ?? "?");
  return t("Whoever runs this service can find the cause in its log.");
}

export const isBeingSent = ({ delivery }) => delivery?.status === "pending" && !delivery.error;

export function Delivery({ delivery, zone }) {
  if (!delivery) return null;
  const { status, channel, error, next_attempt_at: next } = delivery;
  const text = {
    delivered: t("Sent to {channel}", { channel }),
    pending: t("Waiting to be sent to {channel}", { channel }),
    failed: t("Could not be sent to {channel}", { channel }),
    cancelled: t("Not sent to {channel}", { channel }),
  }[status];
  const again = next && t("It is tried again at {time}.", { time: minute(next, zone) });
  return html`<small class="delivery" data-status=${status === "pending" && error ? "late" : status}>
    <b>${text}</b>${error && [" · ", reasonFor(error), " ", again]}
  </small>`;
}
