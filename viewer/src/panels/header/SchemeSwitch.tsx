import { chooseScheme, useSchemeChoice } from "../../ui/colorScheme";
import { Segments } from "../../ui/Segments";

const OPTIONS = [
  { value: "light", icon: "sun", label: "Light" },
  { value: "dark", icon: "moon", label: "Dark" },
  { value: "system", icon: "screen", label: "As the system is" },
] as const;

export function SchemeSwitch() {
  return (
    <Segments label="Theme" value={useSchemeChoice()} options={OPTIONS} onChange={chooseScheme} />
  );
}
