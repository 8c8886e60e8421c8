# What people wear. A garment starts as the ordinary one of its kind and style.
#   parameter: value | [least, most] | {choice: weight}
#   traits: from each mapping, one trait is drawn by weight; null is none
#   worn: its weight in each place. `alone` and `under` are innermost, without and with a layer over them.
#   tucked: the chance that it is tucked in
garments:
  t-shirt:
    {kind: top, style: t-shirt, worn: {alone: 9, under: 9}, tucked: 0.35,
     shirt.width: [1.0, 1.3], shirt.flare: [0.93, 1.12], shirt.length: [1.2, 1.7],
     sleeve.raglan: {false: 9, true: 1}, sleeve.drop: [0, 4], pocket.chest: {null: 9, Left: 1},
     traits: [{crew: 6, scoop: 2, vee: 2, boat: 0.7}, {short: 6, cap: 1, elbow: 1, long: 2.5}]}
  crop top:
    {kind: top, style: t-shirt, worn: {alone: 0.8, under: 0.3},
     shirt.width: [1.0, 1.2], shirt.flare: [0.85, 1.0], shirt.length: [0.75, 1.0],
     traits: [{crew: 3, scoop: 2, square: 1}, {short: 3, bare: 2, long: 1}]}
  tank top:
    {kind: top, style: t-shirt, worn: {alone: 2.5, under: 1.5}, tucked: 0.5, finish.armholes: Binding,
     shirt.width: [1.0, 1.15], shirt.length: [1.2, 1.6], fabric.preset: {jersey: 3, silk: 1},
     traits: [{bare: 1}, {scoop: 4, vee: 1, square: 1, crew: 1, straps: 3, halter: 0.5}]}
  roll neck:
    {kind: top, worn: {alone: 1.2, under: 1.5}, tucked: 0.4, fabric.preset: {jersey: 2, knit: 1},
     shirt.width: [1.0, 1.15], shirt.length: [1.25, 1.55], traits: [{turtle: 1}, {long: 6, bare: 1}]}
  shirt:
    {kind: top, style: shirt, worn: {alone: 6, under: 8}, tucked: 0.6,
     shirt.width: [1.05, 1.28], shirt.flare: [0.95, 1.12], shirt.length: [1.35, 1.75], hem.curve: [0, 7],
     shirt.fastened_from: [0, 0.2], collar.component.style: {ShirtCollar: 7, Stand: 1},
     collar.component.depth: [3.5, 6], collar.fc_depth: [-0.05, 0.2], sleeve.cap_ease: [0, 0.03],
     sleeve.cuff.cuff_len: [0.06, 0.12], pocket.chest: {null: 4, Left: 3, Both: 1},
     fabric.preset: {poplin: 6, linen: 2, silk: 1, denim: 0.5},
     traits: [{long: 6, forearm: 1.5, plain short: 1.5}]}
  blouse:
    {kind: top, style: blouse, worn: {alone: 4, under: 3}, tucked: 0.55, fabric.preset: {silk: 3, poplin: 2, linen: 1},
     shirt.width: [1.05, 1.3], shirt.flare: [1.0, 1.25], shirt.length: [1.2, 1.6], sleeve.cap_ease: [0.01, 0.04],
     traits: [{crew: 3, vee: 2, scoop: 2, boat: 1, square: 1, flat collar: 1}, {long: 3, forearm: 2, short: 2, cap: 1, bare: 2}]}
  fancy blouse:
    {kind: top, style: blouse, worn: {alone: 1.5}, tucked: 0.5, fabric.preset: {silk: 2, poplin: 2},
     shirt.width: [1.05, 1.25], shirt.length: [1.2, 1.5],
     traits: [{crew: 2, vee: 1, square: 2, flat collar: 1, off shoulder: 1}, {puff: 2, bishop: 2, bell: 1, frilled: 1}]}
  tunic:
    {kind: top, style: blouse, worn: {alone: 0.8}, fabric.preset: {linen: 2, jersey: 1, silk: 1},
     shirt.width: [1.1, 1.35], shirt.flare: [1.15, 1.4], shirt.length: [1.75, 2.1], hem.tail: [0, 9],
     traits: [{crew: 2, vee: 2, boat: 1}, {forearm: 2, long: 1, short: 1, bare: 1}]}
  sweater:
    {kind: top, style: sweater, worn: {alone: 4, under: 2.5, middle: 5, outer: 4}, tucked: 0.08,
     shirt.width: [1.05, 1.38], shirt.length: [1.25, 1.65], hem.band_fit: [0.85, 1], hem.band_depth: [3, 7],
     sleeve.raglan: {false: 4, true: 1}, sleeve.drop: [0, 7], sleeve.connecting_width: [0.15, 0.5],
     traits: [{crew: 6, vee: 2.5, boat: 0.7, turtle: 1}, {long: 1}]}
  hoodie:
    {kind: top, style: sweater, worn: {alone: 1, outer: 1}, shirt.width: [1.15, 1.42], shirt.length: [1.3, 1.65],
     sleeve.drop: [1, 7], sleeve.connecting_width: [0.25, 0.55], traits: [{hood: 1}, {long: 1}]}
  slipover:
    {kind: top, style: sweater, worn: {middle: 1.5, outer: 0.6}, shirt.width: [1.03, 1.2], shirt.length: [1.25, 1.55],
     finish.armholes: Binding, traits: [{vee: 3, crew: 1}, {bare: 1}]}
  waistcoat:
    {kind: jacket, worn: {middle: 2, outer: 0.8}, collar.component.style: null, finish.closure: Buttons,
     finish.closure_at: Front, finish.armholes: Facing, shirt.width: [1.02, 1.12], shirt.length: [1.15, 1.45],
     collar.fc_depth: [0.55, 0.95], shirt.overlap: [1, 2], traits: [{bare: 1}, {done up: 3, open: 1}]}
  cardigan:
    {kind: jacket, style: cardigan, worn: {middle: 2, third: 1.5, outer: 3}, shirt.width: [1.05, 1.35],
     shirt.length: [1.25, 2.0], shirt.flare: [1.0, 1.2], collar.fc_depth: [0.4, 1.0], sleeve.drop: [0, 5],
     collar.component.style: {null: 6, ShawlLapel: 1}, traits: [{long: 6, forearm: 1}, {open: 3, done up: 2}]}
  blazer:
    {kind: jacket, style: blazer, worn: {third: 6, outer: 7}, shirt.width: [1.04, 1.24], shirt.flare: [0.98, 1.15],
     shirt.length: [1.35, 1.8], collar.fc_depth: [0.65, 1.1], collar.component.depth: [5.5, 9],
     collar.component.style: {NotchedLapel: 8, ShawlLapel: 1, SimpleLapel: 1}, sleeve.cap_ease: [0.02, 0.07],
     fabric.preset: {wool: 4, linen: 1}, pocket.hips: {false: 2, true: 1},
     traits: [{long: 8, forearm: 1}, {open: 3, buttoned: 2, double: 0.4}]}
  jacket:
    {kind: jacket, style: jacket, worn: {third: 2, outer: 4}, shirt.width: [1.06, 1.3], shirt.length: [1.1, 1.5],
     fabric.preset: {denim: 3, leather: 2, wool: 2, linen: 1}, collar.fc_depth: [0, 0.3], collar.component.depth: [4.5, 7.5],
     finish.closure: {Zip: 1, Buttons: 1}, pocket.chest: {null: 1, Both: 1}, sleeve.drop: [0, 3],
     traits: [{long: 1}, {open: 3, shut: 1}]}
  biker jacket:
    {kind: jacket, style: blazer, worn: {outer: 1.5}, fabric.preset: leather, finish.closure: Zip,
     shirt.width: [1.04, 1.2], shirt.length: [1.1, 1.35], collar.fc_depth: [0.4, 0.7], collar.component.depth: [7, 10],
     traits: [{long: 1}, {open: 4, buttoned: 1}]}
  boxy jacket:
    {kind: jacket, worn: {outer: 1}, collar.component.style: null, finish.neckline: Facing, fabric.preset: {wool: 4, fur: 1},
     shirt.width: [1.08, 1.3], shirt.length: [1.1, 1.5], traits: [{crew: 1}, {long: 2, forearm: 1}, {open: 2, shut: 1}]}
  bomber:
    {kind: jacket, style: jacket, worn: {outer: 1.8}, collar.component.style: Stand, collar.component.depth: [2.5, 6],
     collar.fc_depth: [0, 0.2], fabric.preset: {padded: 2, wool: 1, poplin: 1, leather: 1}, shirt.width: [1.15, 1.4],
     shirt.length: [1.2, 1.55], hem.band: true, sleeve.cuff.type: CuffBand, sleeve.cuff.cuff_len: [0.05, 0.1],
     sleeve.connecting_width: [0.3, 0.6], traits: [{long: 1}, {open: 1, shut: 1}]}
  coat:
    {kind: jacket, style: coat, worn: {outer: 5, fourth: 8}, shirt.width: [1.08, 1.35], shirt.flare: [1.1, 1.5],
     shirt.length: [1.85, 2.9], collar.fc_depth: [0.4, 0.9], collar.component.depth: [7, 11],
     collar.component.style: {NotchedLapel: 6, ShawlLapel: 1}, sleeve.drop: [0, 4], sleeve.connecting_width: [0.3, 0.6],
     fabric.weight: [400, 750], pocket.hips: {false: 1, true: 1},
     traits: [{long: 1}, {open: 5, buttoned: 2, double: 1.5, belted: 0.7}]}
  mac:
    {kind: jacket, style: jacket, worn: {outer: 1.3, fourth: 2}, fabric.preset: {wool: 3, linen: 2, fur: 0.6},
     finish.closure: Buttons, collar.component.style: {ShirtCollar: 3, Stand: 1}, collar.fc_depth: [0, 0.25],
     shirt.width: [1.12, 1.38], shirt.flare: [1.15, 1.5], shirt.length: [1.8, 2.6], sleeve.raglan: {false: 2, true: 1},
     sleeve.connecting_width: [0.3, 0.6], traits: [{long: 1}, {open: 1, shut: 1}]}
  parka:
    {kind: jacket, style: jacket, worn: {outer: 1, fourth: 1}, fabric.preset: {padded: 1, linen: 1},
     shirt.width: [1.18, 1.42], shirt.flare: [1.05, 1.3], shirt.length: [1.6, 2.2], sleeve.connecting_width: [0.35, 0.65],
     pocket.hips: true, traits: [{hood: 1}, {long: 1}, {open: 1, shut: 1}]}
  cape:
    {kind: jacket, style: cape, worn: {outer: 0.3}, shirt.length: [1.2, 1.9], traits: [{crew: 1}, {shut: 2, open: 1}]}

  jeans:
    {kind: trousers, style: jeans, worn: {trousers: 9}, pants.rise: [0.45, 0.85],
     traits: [{skinny: 4, straight: 4, flared: 0.7, wide: 0.6}, {full length: 5, cropped: 2, turned up: 1}, {null: 3, belt: 1}]}
  tailored trousers:
    {kind: trousers, style: pants, worn: {trousers: 6}, fabric.preset: {wool: 3, linen: 2, poplin: 1, leather: 0.4},
     pants.rise: [0.5, 0.95], pants.pleat: {0: 3, 2: 1, 4: 0.5},
     traits: [{straight: 6, skinny: 1, wide: 2.5}, {full length: 5, cropped: 2, turned up: 0.7}, {null: 3, belt: 1}]}
  leggings:
    {kind: trousers, style: leggings, worn: {trousers: 1.2}, pants.ease: [0.9, 1], pants.width: [0.72, 0.9],
     pants.knee: [0.65, 0.8], pants.flare: [0.3, 0.42], pants.rise: [0.55, 0.9], pants.length: [0.75, 0.92]}
  joggers:
    {kind: trousers, worn: {trousers: 0.8}, fabric.preset: {jersey: 2, knit: 1, silk: 0.5}, finish.closure: Elastic,
     pants.ease: [1.06, 1.25], pants.width: [1, 1.35], pants.flare: [0.55, 0.8], pants.drop: [2, 9], pants.length: [0.85, 0.94],
     pants.cuff.type: CuffBand, pants.cuff.top_ruffle: [1.1, 1.5], pants.cuff.cuff_len: [0.04, 0.08]}
  shorts:
    {kind: trousers, style: pants, worn: {trousers: 2.5}, fabric.preset: {denim: 2, linen: 2, poplin: 1},
     pants.rise: [0.5, 0.95], traits: [{short legs: 1}, {null: 4, belt: 1}]}
  skirt:
    {kind: skirt, style: skirt, worn: {skirt: 1}, waistband.width: [0.1, 0.32],
     traits: [{pencil: 5, a-line: 3, circle: 2, gathered: 2, pleated: 1.5, tiered: 0.6, gored: 0.4, godets: 0.3, high-low: 0.3},
              {mini: 3, knee: 4, midi: 2.5, maxi: 1.2}]}

  fitted dress:
    {kind: dress, style: dress, worn: {whole alone: 6, whole under: 5}, fabric.preset: {jersey: 3, poplin: 3, silk: 2, linen: 1, wool: 1},
     traits: [{crew: 4, scoop: 2, vee: 2, boat: 1, square: 1, flat collar: 0.4, turtle: 0.4},
              {bare: 4, cap: 1, short: 2, forearm: 1, long: 2},
              {pencil: 4, a-line: 3, circle: 2, gathered: 2, pleated: 0.7, tiered: 0.5, gored: 0.3},
              {mini: 3, knee: 4, midi: 2, maxi: 1}, {null: 6, waist belt: 1}]}
  party dress:
    {kind: dress, style: dress, worn: {whole alone: 3, whole under: 0.7}, fabric.preset: {silk: 3, poplin: 2, jersey: 1},
     traits: [{straps: 4, strapless: 2.5, halter: 1, off shoulder: 1, one shoulder: 0.6},
              {pencil: 2, a-line: 3, circle: 2, gathered: 1, tiered: 0.7, godets: 0.5, high-low: 0.6},
              {mini: 2, knee: 2, midi: 2, maxi: 3}]}
  shift dress:
    {kind: dress, style: dress, worn: {whole alone: 3, whole under: 2.5}, meta.upper: Shirt, meta.bottom: null,
     fabric.preset: {jersey: 2, linen: 2, silk: 1, wool: 1, knit: 1}, shirt.width: [1.03, 1.25], shirt.flare: [1.1, 1.55],
     shirt.length: [2.0, 2.9], traits: [{crew: 4, boat: 1, vee: 1.5, scoop: 1}, {bare: 3, short: 3, forearm: 2, long: 2}]}
  shirt dress:
    {kind: dress, worn: {whole alone: 1, whole under: 0.7}, meta.upper: Shirt, meta.bottom: null, shirt.openfront: true,
     fabric.preset: {poplin: 3, linen: 1, denim: 0.5}, shirt.overlap: [1, 2], finish.closure: Buttons, finish.closure_at: Front,
     collar.f_collar: VNeckHalf, collar.fc_depth: [0, 0.2], collar.component.style: ShirtCollar, collar.component.depth: [4, 6],
     shirt.width: [1.06, 1.25], shirt.flare: [1.2, 1.5], shirt.length: [2.1, 2.9],
     traits: [{shut: 1}, {long: 2, forearm: 1, short: 2}, {null: 2, waist belt: 1}]}
  wrap dress:
    {kind: dress, worn: {whole alone: 0.6}, shirt.openfront: true, shirt.fastened: true, shirt.overlap: [7, 11],
     collar.f_collar: VNeckHalf, collar.fc_depth: [0.55, 0.85], wrap.add: true, wrap.reach: [0.6, 0.85],
     pencil-skirt.flare: [1.05, 1.25], belt.style: Sash, traits: [{short: 1, forearm: 1, long: 1}, {knee: 2, midi: 1}]}
  jumpsuit:
    {kind: jumpsuit, worn: {whole alone: 1, whole under: 0.5}, fabric.preset: {linen: 2, jersey: 1, silk: 1, denim: 0.5},
     traits: [{crew: 1, vee: 2, scoop: 1, straps: 1}, {bare: 3, short: 2, long: 1},
              {straight: 1, wide: 1}, {full length: 3, cropped: 2, short legs: 1}]}

traits:
  crew: {collar.f_collar: {CircleNeckHalf: 3, RoundNeckHalf: 1}, collar.fc_depth: [-0.12, 0.14], collar.width: [-0.2, 0.12],
         collar.bc_depth: [-0.32, -0.12]}
  scoop: {collar.f_collar: {CircleNeckHalf: 4, RoundNeckHalf: 2, CircleArcNeckHalf: 0.5}, collar.fc_depth: [0.22, 0.58],
          collar.width: [0.05, 0.45], collar.bc_depth: [-0.2, 0.25]}
  boat: {collar.f_collar: CircleNeckHalf, collar.fc_depth: [-0.05, 0.18], collar.width: [0.45, 0.75], collar.bc_depth: [-0.2, 0.1]}
  vee: {collar.f_collar: {VNeckHalf: 9, CurvyNeckHalf: 1}, collar.fc_depth: [0.28, 0.72], collar.width: [-0.1, 0.3],
        collar.bc_depth: [-0.3, 0]}
  square: {collar.f_collar: {SquareNeckHalf: 4, TrapezoidNeckHalf: 1}, collar.b_collar: {SquareNeckHalf: 1, CircleNeckHalf: 1},
           collar.fc_depth: [0.22, 0.5], collar.width: [0.1, 0.45], collar.bc_depth: [-0.1, 0.35]}
  turtle: {collar.component.style: {Turtle: 3, Stand: 1}, collar.component.depth: [3, 7], collar.width: [-0.35, -0.1],
           collar.fc_depth: [-0.15, 0.02]}
  flat collar: {collar.component.style: FlatCollar, collar.component.depth: [4, 7], collar.fc_depth: [-0.05, 0.12]}
  hood: {collar.component.style: Hood2Panels, collar.component.hood_depth: [1, 1.4], collar.component.hood_length: [1, 1.2],
         collar.fc_depth: [0, 0.2], collar.width: [-0.05, 0.2]}
  straps: {shirt.shoulders: Straps, shirt.strap_width: [0.6, 3], collar.width: [0.2, 0.5], collar.fc_depth: [0.45, 0.75],
           collar.bc_depth: [0.45, 0.85], collar.f_collar: {VNeckHalf: 2, SquareNeckHalf: 1, CircleNeckHalf: 1}}
  halter: {shirt.shoulders: Halter, shirt.strap_width: [1.5, 3.5], collar.fc_depth: [0.15, 0.6], collar.bc_depth: [0.7, 1.1]}
  strapless: {meta.upper: FittedShirt, shirt.strapless: true, collar.fc_depth: [0.55, 0.75], collar.bc_depth: [0.6, 0.85]}
  off shoulder: {shirt.shoulders: OffShoulder, collar.fc_depth: [0.35, 0.55], collar.bc_depth: [0.3, 0.5]}
  one shoulder: {sleeve.sleeveless: true, left.enable_asym: true, left.shirt.strapless: true, collar.f_collar: VNeckHalf,
                 collar.fc_depth: [0.25, 0.45]}

  bare: {sleeve.sleeveless: true, sleeve.connecting_width: [0.05, 0.4], sleeve.drop: [-3, 0.5]}
  cap: {sleeve.length: [0.07, 0.16], sleeve.end_width: [0.85, 1.05]}
  short: {sleeve.length: [0.17, 0.35], sleeve.end_width: [0.72, 1.0]}
  plain short: {sleeve.cuff.type: null, traits: [{short: 1}]}
  elbow: {sleeve.length: [0.38, 0.55], sleeve.end_width: [0.65, 0.95]}
  forearm: {sleeve.length: [0.6, 0.82], sleeve.end_width: [0.58, 0.85]}
  long: {sleeve.length: [0.9, 1.05], sleeve.end_width: [0.52, 0.76], sleeve.width: [0.92, 1.12]}
  puff: {sleeve.length: [0.22, 0.4], sleeve.connect_ruffle: [1.3, 1.7], sleeve.end_width: [1, 1.3], sleeve.cuff.type: CuffBand,
         sleeve.cuff.cuff_len: [0.03, 0.06], sleeve.cuff.top_ruffle: [1.25, 1.6]}
  bishop: {sleeve.length: [0.95, 1.08], sleeve.end_width: [1.1, 1.5], sleeve.cuff.type: CuffBand,
           sleeve.cuff.cuff_len: [0.05, 0.12], sleeve.cuff.top_ruffle: [1.9, 2.6]}
  bell: {sleeve.length: [0.6, 0.95], sleeve.end_width: [1.15, 1.6]}
  frilled: {sleeve.length: [0.5, 0.95], sleeve.end_width: [0.6, 0.8], sleeve.cuff.type: {CuffSkirt: 2, CuffBandSkirt: 1},
            sleeve.cuff.cuff_len: [0.12, 0.28], sleeve.cuff.skirt_flare: [1.2, 1.8]}

  open: {shirt.fastened: false, shirt.front_gap: [0.1, 0.85], shirt.hem_gap: [0, 0.3]}
  shut: {shirt.fastened: true, shirt.fastened_from: 0, shirt.fastened_to: {1: 3, 0.8: 1}, shirt.hem_gap: [0, 0.08]}
  done up: {shirt.fastened: true, shirt.fastened_to: {1: 2, 0.75: 1}, shirt.hem_gap: [0, 0.1]}
  buttoned: {shirt.fastened: true, shirt.fastened_to: [0.25, 0.6], shirt.hem_gap: [0.03, 0.25], shirt.overlap: [1.5, 3]}
  double: {shirt.fastened: true, shirt.fastened_to: [0.4, 0.7], shirt.hem_gap: 0, shirt.overlap: [5, 8]}
  belted: {belt.style: {Belt: 2, Sash: 1}, belt.width: [3.5, 5.5], traits: [{double: 1}]}
  belt: {belt.style: Belt, belt.width: [2.2, 3.6]}
  waist belt: {belt.style: {Belt: 3, Sash: 1}, belt.width: [1.8, 5], belt.level: [0.92, 1.1]}

  skinny: {pants.ease: [0.96, 1.04], pants.width: [0.8, 1], pants.knee: [0.72, 0.9], pants.flare: [0.36, 0.5],
           pants.drop: [0, 2], fabric.stretch: [0.12, 0.3]}
  straight: {pants.ease: [1.01, 1.12], pants.width: [0.95, 1.15], pants.knee: [0.9, 1.02], pants.flare: [0.5, 0.78],
             pants.drop: [1, 4]}
  flared: {pants.ease: [0.98, 1.06], pants.width: [0.88, 1.02], pants.knee: [0.66, 0.82], pants.flare: [0.85, 1.15]}
  wide: {pants.ease: [1.05, 1.2], pants.width: [1.05, 1.35], pants.flare: [0.86, 1.2], pants.drop: [2, 6]}
  full length: {pants.length: [0.89, 0.98]}
  cropped: {pants.length: [0.7, 0.88]}
  turned up: {pants.length: [0.8, 0.9], pants.cuff.type: TurnUp, pants.cuff.cuff_len: [0.03, 0.06]}
  short legs: {pants.length: [0.16, 0.45], pants.flare: [0.9, 1.15], pants.ease: [1.02, 1.14], pants.width: [1, 1.2], pants.knee: 1}

  pencil: {meta.bottom: PencilSkirt, pencil-skirt.flare: [0.88, 1.08], pencil-skirt.ease: [1, 1.09],
           pencil-skirt.rise: [0.7, 1], pencil-skirt.back_slit: {0: 2, 0.2: 1}}
  a-line: {meta.bottom: SkirtCircle, flare-skirt.suns: [0.15, 0.33], flare-skirt.rise: [0.7, 1]}
  circle: {meta.bottom: SkirtCircle, flare-skirt.suns: [0.38, 0.95], flare-skirt.rise: [0.75, 1]}
  gathered: {meta.bottom: Skirt2, skirt.ruffle: [1.3, 2.1], skirt.flare: [0, 10], skirt.rise: [0.75, 1]}
  pleated: {meta.bottom: Skirt2, skirt.ruffle: [1.8, 2.4], skirt.flare: [3, 10], skirt.rise: [0.75, 1],
            pleats.style: {Knife: 2, Box: 1}, pleats.width: [4, 10]}
  tiered: {meta.bottom: SkirtLevels, levels-skirt.base: Skirt2, levels-skirt.num_levels: {1: 2, 2: 2, 3: 0.5},
           levels-skirt.level_ruffle: [1.2, 1.5], levels-skirt.base_length_frac: [0.25, 0.6], levels-skirt.rise: [0.75, 1]}
  gored: {meta.bottom: SkirtManyPanels, flare-skirt.suns: [0.2, 0.5], flare-skirt.rise: [0.75, 1],
          flare-skirt.skirt-many-panels.n_panels: {6: 2, 8: 2, 4: 1}}
  godets: {meta.bottom: GodetSkirt, godet-skirt.insert_w: [15, 32], godet-skirt.insert_depth: [15, 35],
           godet-skirt.num_inserts: {4: 1, 6: 2, 8: 1}, pencil-skirt.rise: [0.75, 1]}
  high-low: {meta.bottom: AsymmSkirtCircle, flare-skirt.suns: [0.4, 0.8], flare-skirt.asymm.front_length: [0.6, 0.85],
             flare-skirt.rise: [0.8, 1]}
  mini: {pencil-skirt.length: &mini [0.18, 0.33], skirt.length: *mini, flare-skirt.length: *mini, levels-skirt.length: *mini}
  knee: {pencil-skirt.length: &knee [0.34, 0.53], skirt.length: *knee, flare-skirt.length: *knee, levels-skirt.length: *knee}
  midi: {pencil-skirt.length: &midi [0.53, 0.8], skirt.length: *midi, flare-skirt.length: *midi, levels-skirt.length: *midi}
  maxi: {pencil-skirt.length: &maxi [0.8, 0.96], skirt.length: *maxi, flare-skirt.length: *maxi, levels-skirt.length: *maxi}
