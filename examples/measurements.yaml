height: 168 cm
bust: 92 cm
waist: 74 cm
hips: 99 cm
