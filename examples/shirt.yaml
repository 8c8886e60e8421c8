# A buttoned shirt in poplin, with a collar, a pocket, long sleeves and cuffs.
garments:
  - name: shirt
    kind: top
    design:
      meta: {upper: Shirt}
      shirt: {length: 1.45, width: 1.15, openfront: true, fastened: true, fastened_to: 1, overlap: 1.5}
      collar: {f_collar: VNeckHalf, width: -0.05, fc_depth: 0.1, bc_depth: -0.2, component: {style: ShirtCollar, depth: 5}}
      sleeve: {sleeveless: false, length: 1, end_width: 0.75, sleeve_angle: 42, cuff: {type: CuffBand, top_ruffle: 1.15}}
      pocket: {chest: Left}
      fabric: {preset: poplin}
