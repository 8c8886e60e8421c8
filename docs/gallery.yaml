# Each entry starts from the ordinary garment of a kind and style, and changes these parameters.
Shirt collar, curved hem: {kind: top, style: shirt, sleeve.length: 0.98, sleeve.end_width: 0.65,
  hem.curve: 7, shirt.length: 1.5, pocket.chest: Left}
Raglan sweater: {kind: top, style: sweater, sleeve.raglan: true, sleeve.length: 1,
  sleeve.end_width: 0.6, shirt.width: 1.2, hem.band_fit: 0.85}
Hood, dropped shoulders: {kind: top, style: sweater, collar.component.style: Hood2Panels,
  collar.component.hood_up: true,
  sleeve.drop: 7, sleeve.length: 1, sleeve.end_width: 0.6, shirt.width: 1.3, sleeve.connecting_width: 0.4}
Bishop sleeves, flat collar: {kind: top, style: blouse, collar.component.style: FlatCollar,
  collar.component.depth: 6, sleeve.length: 1.05, sleeve.end_width: 1.5, sleeve.cuff.type: CuffBand,
  sleeve.cuff.top_ruffle: 2.6}
Roll neck: {kind: top, collar.component.style: Turtle, collar.width: -0.3, collar.fc_depth: -0.1,
  shirt.width: 1, sleeve.length: 1, sleeve.end_width: 0.5}
Blazer: {kind: jacket, style: blazer, shirt.fastened: true, shirt.fastened_to: 0.45, shirt.length: 1.55,
  shirt.hem_gap: 0.2, collar.fc_depth: 1.05}
Belted coat: {kind: jacket, style: coat, shirt.fastened: true, shirt.overlap: 7, shirt.length: 2.5,
  shirt.flare: 1.45, belt.style: Belt, belt.width: 4.5}
Shawl collar, sash: {kind: jacket, style: cardigan, collar.component.style: ShawlLapel,
  collar.component.depth: 8, collar.fc_depth: 1.1, shirt.fastened: true, shirt.overlap: 8,
  shirt.length: 1.9, shirt.flare: 1.2, belt.style: Sash}
Cape: {kind: jacket, shirt.shoulders: Cape, shirt.length: 1.5}
Padded jacket: {kind: jacket, fabric.preset: padded, shirt.fastened: true, shirt.width: 1.3,
  collar.f_collar: CircleNeckHalf, collar.fc_depth: 0, collar.component.depth: 6, hem.band: true,
  sleeve.connecting_width: 0.45}
Spaghetti straps, silk: {kind: dress, shirt.shoulders: Straps, collar.f_collar: VNeckHalf,
  collar.fc_depth: 0.75, collar.bc_depth: 0.7, collar.width: 0.4,
  meta.bottom: SkirtCircle, flare-skirt.suns: 0.3,
  flare-skirt.length: 0.75, fabric.preset: silk}
Halter, high-low: {kind: dress, shirt.shoulders: Halter, shirt.strap_width: 3, collar.fc_depth: 0.3,
  collar.bc_depth: 1, meta.bottom: AsymmSkirtCircle, flare-skirt.length: 0.7}
Off the shoulder, tiers: {kind: dress, shirt.shoulders: OffShoulder, collar.fc_depth: 0.45,
  collar.bc_depth: 0.4, meta.bottom: SkirtLevels, levels-skirt.base: Skirt2, levels-skirt.num_levels: 2,
  levels-skirt.level_ruffle: 1.45, levels-skirt.length: 0.75, levels-skirt.base_length_frac: 0.25}
Puff sleeves, full circle: {kind: dress, sleeve.connect_ruffle: 1.6, sleeve.cuff.type: CuffBand,
  sleeve.cuff.cuff_len: 0.04, sleeve.cuff.top_ruffle: 1.5, sleeve.end_width: 1.2,
  collar.f_collar: SquareNeckHalf, collar.fc_depth: 0.4, meta.bottom: SkirtCircle,
  flare-skirt.suns: 1, flare-skirt.length: 0.42, fabric.preset: poplin}
Strapless, godets: {kind: dress, shirt.strapless: true, collar.fc_depth: 0.7,
  collar.bc_depth: 0.75, meta.bottom: GodetSkirt,
  pencil-skirt.length: 0.85, godet-skirt.insert_w: 30, godet-skirt.insert_depth: 40, godet-skirt.num_inserts: 8}
One shoulder, slit: {kind: dress, sleeve.sleeveless: true, left.enable_asym: true, left.shirt.strapless: true,
  collar.f_collar: VNeckHalf, collar.fc_depth: 0.3, pencil-skirt.length: 0.7, pencil-skirt.left_slit: 0.6}
Wrap dress: {kind: dress, shirt.openfront: true, shirt.fastened: true, shirt.overlap: 9,
  collar.f_collar: VNeckHalf, collar.fc_depth: 0.75, wrap.add: true, wrap.reach: 0.7,
  pencil-skirt.length: 0.45, pencil-skirt.flare: 1.15, belt.style: Sash}
Bib and braces: {kind: jumpsuit, shirt.shoulders: Bib, shirt.strap_width: 3.5, fabric.preset: denim,
  collar.f_collar: SquareNeckHalf, collar.fc_depth: 0.5, collar.bc_depth: 0.6, pants.flare: 0.8,
  pants.cuff.type: TurnUp, pants.cuff.cuff_len: 0.05, pants.length: 0.85}
Knife pleats: {kind: skirt, meta.bottom: Skirt2, skirt.length: 0.55, skirt.ruffle: 2.2, skirt.flare: 8,
  pleats.style: Knife}
Box pleats: {kind: skirt, meta.bottom: Skirt2, skirt.length: 0.3, skirt.ruffle: 2, skirt.flare: 6,
  pleats.style: Box, pleats.width: 10, fabric.preset: wool}
Gored, petal hem: {kind: skirt, meta.bottom: SkirtManyPanels, flare-skirt.length: 0.45,
  flare-skirt.suns: 0.4, flare-skirt.skirt-many-panels.n_panels: 8,
  flare-skirt.skirt-many-panels.panel_curve: 0.3}
Wide legs, pleated: {kind: trousers, pants.length: 0.99, pants.flare: 1.3, pants.rise: 0.85, pants.pleat: 4,
  pants.ease: 1.1, fabric.preset: wool, belt.style: Belt, belt.level: 0.95}
Leggings: {kind: trousers, style: leggings, pants.ease: 0.92, pants.width: 0.75, pants.knee: 0.7,
  pants.flare: 0.3, pants.length: 0.88}
Harem trousers: {kind: trousers, fabric.preset: silk, pants.drop: 14, pants.flare: 1.1, pants.ease: 1.25,
  pants.width: 1.4, pants.cuff.type: CuffBand, pants.cuff.top_ruffle: 2.6, pants.cuff.cuff_len: 0.06}
