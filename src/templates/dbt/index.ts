export { holdsHole, withoutHoles } from "../holes.ts";
export { type Block, blocksIn } from "./blocks.ts";
export { relationOf } from "./relations.ts";
export {
  renderModel,
  renderSetting,
  type Survey,
  type SurveyedModel,
  settingRenderer,
  surveyModel,
  type UnnamedModel,
  withSnapshotColumns,
} from "./render.ts";
export { ADAPTER } from "./stand-ins.ts";
export { tableNamesIn } from "./table-names.ts";
