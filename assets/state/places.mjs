// A place is { query, file }: the settings as text, and the tab's file as { mark, id } or null.
// The mark is a checksum that links carry. The id is the server's secret name for its copy. A file may also have
// settings that it `opensWith`, and say that it `isProject`. Everything here is pure.

export const UPLOAD = "upload";
/** A link with no other setting means the settings of its lesson's stop. */
const OF_A_LESSON = ["v", "lesson", "stop", "present"];

export const filtered = (object, keeps) =>
  Object.fromEntries(Object.entries(object).filter(([name, value]) => keeps(name, value)));

const pinsFile = (pinned) => new URLSearchParams(pinned ?? "").get("sample") === UPLOAD;
export const usesFile = (query) => query.sample === UPLOAD || pinsFile(query.pinned);

/** `query` with `changes`, less the settings that those make meaningless. A change to null restores the default. */
export function patched({ settings }, query, changes) {
  const kept = filtered(query, (name) => !settings[name].clearedBy.some((cause) => cause in changes));
  return filtered({ ...kept, ...changes }, (_, text) => text !== null);
}

/** The settings that a link may hold, and those that only the tab keeps, such as the clusters' names. */
export const publicPart = ({ settings }, query) => filtered(query, (name) => !settings[name].isPrivate);
export const privatePart = ({ settings }, query) => filtered(query, (name) => settings[name].isPrivate);

/** Names the file or sample that a place's private settings belong to. */
export const dataOf = ({ settings }, { query: { sample = settings.sample.default }, file }) =>
  sample === UPLOAD ? `file ${file?.mark}` : `sample ${sample}`;

/** The public settings that belong to the data: those that another sample or file would clear. */
export const settingsOfData = (config, query) =>
  filtered(
    publicPart(config, query),
    (name) => config.settings[name].clearedBy.includes("sample") && !OF_A_LESSON.includes(name),
  );

/** What opens a file: any settings that it brings, as a project does, and the panel that says what its clusters are. */
export const opening = (file) => ({ sample: UPLOAD, ...file.opensWith, panel: "clusters" });

/** `place` with another file in the tab. A pinned run of the earlier file goes, or it would become a run of this one. */
export function withFile({ query, file: earlier }, file) {
  const isOrphan = earlier?.mark !== file?.mark && pinsFile(query.pinned);
  return { file, query: filtered(query, (name) => name !== "pinned" || !isOrphan) };
}

/** Whether `changes`, chosen from something that shows the `fields` of `drawn`, would mean something else at `place`. */
export function areOutdated({ settings }, changes, fields, drawn, place) {
  const isOtherFile = drawn.file?.mark !== place.file?.mark;
  const differs = (cause) =>
    (cause === "sample" && isOtherFile && drawn.query.sample === UPLOAD) ||
    (fields.includes(cause) && !(cause in changes) && drawn.query[cause] !== place.query[cause]);
  return (
    (isOtherFile && pinsFile(changes.pinned)) ||
    Object.entries(changes).some(([name, text]) => text !== null && settings[name].clearedBy.some(differs))
  );
}

/** Equal for two places exactly when the feed's answer to one is its answer to the other. */
export const keyOf = ({ feeds }, name, { query, file }) =>
  JSON.stringify([feeds[name].fields.map((field) => query[field]), file?.id]);

/** The feed that draws a place's view. The default view's feed refuses a view that does not exist. */
export const leadOf = ({ leads, settings }, { query }) =>
  leads[Object.hasOwn(leads, query.view) ? query.view : settings.view.default];

export const stopOf = ({ lessons }, { lesson, stop = 1 }) =>
  Object.hasOwn(lessons, lesson) ? lessons[lesson][stop - 1] : undefined;

/** The file that a teacher's lesson comes with. */
export const tableOf = ({ tables }, query) =>
  usesFile(query) && Object.hasOwn(tables, query.lesson) ? tables[query.lesson] : undefined;

const isBare = (query) => Object.keys(query).every((name) => OF_A_LESSON.includes(name));

/** The settings that a link's search part means, and the mark of the file that it was made for. */
export function readLink(config, search) {
  const named = Object.fromEntries(new URLSearchParams(search));
  const query = filtered(named, (name) => Object.hasOwn(config.settings, name));
  // A link into a lesson that names no scores, as older ones do not, shows those that the stop speaks of.
  const implied = filtered(stopOf(config, query) ?? {}, (name) => isBare(query) || name === "scores");
  return { query: { ...implied, ...query }, mark: named.file };
}

/** The inverse of `readLink`, but for the private settings. */
export function linkTo(config, { query: whole, file }) {
  const query = publicPart(config, whole);
  const { v, view, scores } = config.settings;
  return `?${new URLSearchParams({
    v: v.default,
    ...(isBare(query) && stopOf(config, query) && { view: view.default }),
    ...("scores" in (stopOf(config, query) ?? {}) && { scores: scores.default }),
    ...query,
    ...(usesFile(query) && file?.mark && { file: file.mark }),
  })}`;
}
