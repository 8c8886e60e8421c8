# An A-line skirt in linen, with a waistband and a side zip.
design:
  meta: {wb: FittedWB, bottom: PencilSkirt}
  waistband: {width: 0.18}
  pencil-skirt: {length: 0.35, rise: 0.82, flare: 1.25, ease: 1.05}
  fabric: {preset: linen}
