/** The string formats that `validation.formats` asserts, each by the grammar of its RFC. */
import { isIPv4, isIPv6 } from "node:net"
import type { Formats } from "./assertions.ts"

const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
const MINUTES_IN_DAY = 24 * 60

const isDate = (text: string): boolean => {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false
  const [year = 0, month = 0, day = 0] = text.split("-").map(Number)
  const isLeapYear = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0)
  return day >= 1 && day <= (month === 2 && isLeapYear ? 29 : (DAYS_IN_MONTH[month - 1] ?? 0))
}

const CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d`
const TIME = new RegExp(String.raw`^(${CLOCK}):([0-5]\d|60)(?:\.\d+)?(?:z|([+-])(${CLOCK}))$`, "i")

const minutesOf = (clock: string): number => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3))

const isTime = (text: string): boolean => {
  const [, clock, second, sign, offset = "00:00"] = TIME.exec(text) ?? []
  if (clock === undefined) return false
  // A leap second ends the last minute of a day in UTC.
  const utc = minutesOf(clock) + (sign === "-" ? 1 : -1) * minutesOf(offset)
  return second !== "60" || (utc + 1) % MINUTES_IN_DAY === 0
}

const isDateTime = (text: string): boolean =>
  isDate(text.slice(0, 10)) && /^t$/i.test(text.charAt(10)) && isTime(text.slice(11))

// RFC 3339, appendix A: units come in order, and none is skipped between two others.
const DURATION_DATE = String.raw`(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)`
const DURATION_TIME = String.raw`(?:T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S))`
const DURATION = new RegExp(
  String.raw`^P(?:${DURATION_DATE}${DURATION_TIME}?|${DURATION_TIME}|\d+W)$`,
)

/** Node also takes a zone, as in `fe80::1%eth0`, which is no part of an address. */
const isIPv6Address = (text: string): boolean => !text.includes("%") && isIPv6(text)

const LONGEST_EMAIL = 254
const ATOM = "[\\w!#$%&'*+/=?^`{|}~-]+"
const QUOTED = String.raw`"(?:[ !#-[\]-~]|\\[ -~])*"`
const LABEL = String.raw`[a-z\d](?:[a-z\d-]*[a-z\d])?`
const EMAIL = new RegExp(
  String.raw`^(?:${ATOM}(?:\.${ATOM})*|${QUOTED})@(?:${LABEL}(?:\.${LABEL})*|\[(IPv6:)?(.+)\])$`,
  "i",
)

/** RFC 5321's mailbox. */
const isEmail = (text: string): boolean => {
  const match = text.length <= LONGEST_EMAIL ? EMAIL.exec(text) : null
  if (match === null) return false
  const [, version, address] = match
  return address === undefined || (version === undefined ? isIPv4 : isIPv6Address)(address)
}

// RFC 3986. Escapes are checked apart, which leaves plain character classes and linear time.
const PLAIN = String.raw`\w.~!$&'()*+,;=%\-`
const AUTHORITY = String.raw`(?:[${PLAIN}:]*@)?(?:\[([${PLAIN}:]+)\]|[${PLAIN}]*)(?::\d*)?`
const PATH = `[${PLAIN}:@/]*`
const QUERY = `[${PLAIN}:@/?]*`
const URI = new RegExp(
  String.raw`^[a-z][a-z\d+.-]*:(?://${AUTHORITY}(?:/${PATH})?|(?!//)${PATH})(?:\?${QUERY})?(?:#${QUERY})?$`,
  "i",
)

const isUri = (text: string): boolean => {
  const match = URI.exec(text)
  if (match === null || /%(?![\da-f]{2})/i.test(text)) return false
  const [, address] = match
  return address === undefined || isIPv6Address(address) || /^v[\da-f]+\.[^%]+$/i.test(address)
}

export const formats: Formats = {
  date: isDate,
  time: isTime,
  "date-time": isDateTime,
  duration: (text) => DURATION.test(text),
  email: isEmail,
  ipv4: isIPv4,
  ipv6: isIPv6Address,
  uri: isUri,
  uuid: (text) => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text),
}
