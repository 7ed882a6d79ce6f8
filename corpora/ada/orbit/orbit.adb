--  Place planets on their orbits, by solving Kepler's equation with a generic Newton iteration.
with Ada.Long_Float_Text_IO;
with Ada.Numerics.Long_Elementary_Functions; use Ada.Numerics.Long_Elementary_Functions;
with Ada.Text_IO;

procedure Orbit is
   type Planet is (Mercury, Earth, Mars);
   subtype Eccentricity is Long_Float range 0.0 .. 0.99;

   type Ellipse is record
      Axis  : Long_Float;
      Shape : Eccentricity;
   end record;

   Orbits : constant array (Planet) of Ellipse :=
     (Mercury => (0.387, 0.2056), Earth => (1.0, 0.0167), Mars => (1.524, 0.0934));

   No_Convergence : exception;

   generic
      with function Value (X : Long_Float) return Long_Float;
      with function Slope (X : Long_Float) return Long_Float;
   function Newton (Guess : Long_Float) return Long_Float;

   function Newton (Guess : Long_Float) return Long_Float is
      X : Long_Float := Guess;
   begin
      for Attempt in 1 .. 50 loop
         if abs Value (X) < 1.0E-12 then
            return X;
         end if;
         X := X - Value (X) / Slope (X);
      end loop;
      raise No_Convergence with "from" & Long_Float'Image (Guess);
   end Newton;

   --  The distance from the sun, in astronomical units, some years after perihelion.
   function Distance (Path : Ellipse; Years : Long_Float) return Long_Float is
      Mean : constant Long_Float := 2.0 * Ada.Numerics.Pi * Years / Sqrt (Path.Axis**3);
      function Value (E : Long_Float) return Long_Float is (E - Path.Shape * Sin (E) - Mean);
      function Slope (E : Long_Float) return Long_Float is (1.0 - Path.Shape * Cos (E));
      function Anomaly is new Newton (Value, Slope);
   begin
      return Path.Axis * (1.0 - Path.Shape * Cos (Anomaly (Mean)));
   end Distance;
begin
   for Name in Planet loop
      Ada.Text_IO.Put (Planet'Image (Name));
      Ada.Text_IO.Set_Col (9);
      for Quarter in 0 .. 3 loop
         Ada.Long_Float_Text_IO.Put
           (Distance (Orbits (Name), Long_Float (Quarter) / 4.0), Fore => 3, Aft => 4, Exp => 0);
      end loop;
      Ada.Text_IO.New_Line;
   end loop;
end Orbit;
