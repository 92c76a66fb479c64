import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { setEffects } from "../../actions/style";
import { StyledSection } from "../../components/StyledSection";
import { asList } from "../../document/values";
import { useEditor } from "../../editor/context";
import { IconButton } from "../../ui/IconButton";
import { EffectList, NEW_EFFECT } from "./EffectList";
import { common, editEach, type SectionProps, type Update } from "./editing";

export function Effects({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const effects = common(layers, ({ props }) => asList(props.effects));
  const update: Update<readonly unknown[]> = (change) =>
    editEach(editor, layers, (tx, layer) => setEffects(tx, layer, change(asList(layer.props.effects))));
  const add = (): void => update((now) => [...(effects ? now : []), NEW_EFFECT]);
  return (
    <StyledSection
      title="Effects"
      link="effectStyle"
      layers={layers}
      action={<IconButton icon={Plus} label="Add effect" onClick={add} />}
    >
      {!effects && <p className="hint">Mixed. Click + to replace them all.</p>}
      <EffectList effects={effects} update={update} />
    </StyledSection>
  );
}
