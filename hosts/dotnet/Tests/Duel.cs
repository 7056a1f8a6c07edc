using System;
using System.Collections.Generic;
using Abilium;

namespace Tests
{
    /// <summary>Two mages, a metre apart and on two teams.</summary>
    internal sealed class Duel : IDisposable
    {
        public Duel(RuntimeOptions? options = null, string? toml = null)
        {
            Catalog = Catalog.FromToml(toml ?? Pack);
            Runtime = new Runtime(Catalog, options);
            (Health, Mana, Mage) = (Catalog.Health, Catalog.Attribute("Mana"), Catalog.Template("Mage"));
            Hero = Runtime.Spawn(new Spawn(Mage) { Team = Team.Named("Red") });
            Foe = Runtime.Spawn(new Spawn(Mage, new Position(1, 0, 0)) { Team = Team.Named("Blue") });
        }

        public static string Pack => Program.Read("hosts/dotnet/Tests/pack.toml");

        public Catalog Catalog { get; }

        public Runtime Runtime { get; }

        public AttributeId Health { get; }

        public AttributeId Mana { get; }

        public TemplateId Mage { get; }

        public Entity Hero { get; }

        public Entity Foe { get; }

        public double FoeHealth => Runtime.GetValue(Foe, Health);

        public Activation Aimed(string ability) => new Activation(Catalog.Ability(ability), Foe);

        public Result Use(string ability) => Runtime.Activate(Hero, Aimed(ability));

        public ParameterValue[] Level(double level) => new[] { new ParameterValue(Catalog.Parameter("Level"), level) };

        public StableId IdOf(Entity entity) => Runtime.GetInfo(entity).Id;

        public void Wait(double seconds) => Runtime.Step(Ticks.FromSeconds(seconds));

        public List<GameplayEvent> Events()
        {
            var events = new List<GameplayEvent>();
            foreach (var happened in Runtime.DrainEvents())
            {
                events.Add(happened);
            }
            return events;
        }

        public void Dispose()
        {
            Runtime.Dispose();
            Catalog.Dispose();
        }
    }
}
