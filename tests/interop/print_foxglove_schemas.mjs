// Prints the .proto text of each of Foxglove's messages, in a JSON object keyed by name.

import foxglove from "@foxglove/schemas/internal.js";

const enums = Object.values(foxglove.foxgloveEnumSchemas);
const texts = Object.values(foxglove.foxgloveMessageSchemas).map((schema) => [
  schema.name,
  foxglove.generateProto(
    schema,
    enums.filter((each) => each.parentSchemaName === schema.name),
  ),
]);
console.log(JSON.stringify(Object.fromEntries(texts)));
